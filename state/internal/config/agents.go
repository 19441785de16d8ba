package config

import (
	"strings"
)

// agentsField reads [agents], in which allow is a list and every other key a role.
func (s *Settings) agentsField() field {
	roles := openTable("agents", &s.Agents, func(n node) (string, error) {
		if n.name() != "allow" {
			return command(n)
		}
		var err error
		s.AgentsAllow, err = listOf(allowedCommand)(n)
		return "", err
	})
	return field{roles.name, func(n node) error {
		if stray, found := n.child("notify"); found {
			return misplacedKey(stray)
		}
		err := roles.read(n)
		delete(s.Agents, "allow")
		return err
	}}
}

// allowedCommand decodes an entry of agents.allow. It refuses text that cannot be written as a permission rule of an
// agent host, which would otherwise be dropped silently.
func allowedCommand(n node) (string, error) {
	s, err := text(n)
	isRule := strings.TrimRight(s, ":* ") != "" && !strings.ContainsAny(s, ",()\n;|&")
	if err != nil || !isRule {
		return "", n.errorf("must hold the first words of commands, with no comma, parenthesis, ; | or &").
			WithFix(`write it like allow = ["make migrate", "docker compose up"]`)
	}
	return strings.TrimSpace(s), nil
}
