package flow

import "github.com/notch/notch/internal/shell"

// BriefCommand returns the command with which the stage's agent asks for its prompt.
func (t Task) BriefCommand() string {
	words := []string{"notch", "brief", t.ID}
	expert := t.nextExpert()
	if expert != "" {
		words = append(words, "--expert", expert)
	}
	if actor := t.Actor(expert); actor != "" {
		words = append(words, "--as", actor)
	}
	return shell.Join(words...)
}
