package config

import "github.com/BurntSushi/toml"

// AddChecks returns data with each of the commands whose key it lacks, and every other byte kept.
func AddChecks(data []byte, checks Checks) ([]byte, error) {
	old, err := Parse(data)
	if err != nil {
		return nil, err
	}
	for i, slot := range checks.slots() {
		if *slot.command == "" || old.shared.Checks.Command(slot.key) != "" {
			continue
		}
		a := assignment{toml.Key{"checks"}, slot.key, *slot.command}
		data, err = setShared(data, a, func(s *Settings) { *s.Checks.slots()[i].command = commandText(a.value) })
		if err != nil {
			return nil, err
		}
	}
	return data, nil
}
