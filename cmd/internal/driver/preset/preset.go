// Package preset owns the command lines that start each agent host without a
// terminal, with the least permissions that a stage needs. It does no I/O.
package preset

import (
	"slices"
	"strings"

	"github.com/notch/notch/internal/shell"
)

// Call is what one agent must be able to do. Its paths are absolute.
type Call struct {
	// Model may be empty, for the host's default. Each host takes haiku, sonnet and opus in its own way.
	Model string
	// Dir is the agent's working directory, as its brief spells it in `git -C DIR diff`.
	Dir string
	// ResultFile may be empty. It lies outside any .git, which hosts protect, and in a
	// folder of its own, since some hosts grant no less than a folder.
	ResultFile string
	// ReadDirs lie outside the working directory.
	ReadDirs []string
	// Edits is whether the role may change the files of its working directory.
	Edits bool
	// Checks are the command lines that it may run, beside those that only look.
	Checks []string
}

// Preset starts one host.
type Preset struct {
	// Name is also that of the host's program.
	Name      string
	arguments func(Call) []string
}

func presets() []Preset {
	return []Preset{{"claude", claude}, {"codex", codex}, {"gemini", gemini}}
}

// Names returns the name of every preset.
func Names() []string {
	var names []string
	for _, p := range presets() {
		names = append(names, p.Name)
	}
	return names
}

// Named returns the preset of that name, in any letter case.
func Named(name string) (Preset, bool) {
	for _, p := range presets() {
		if strings.EqualFold(p.Name, name) {
			return p, true
		}
	}
	return Preset{}, false
}

// Command returns a bash command line that reads the brief on stdin.
func (p Preset) Command(call Call) string {
	return p.Name + " " + shell.Join(p.arguments(call)...)
}

// commands returns how each command that the agent may run begins. Hosts judge the parts of a
// compound line one by one, so a check is split. Their rules cannot hold a comma, a parenthesis
// or a line break; such a part is left out, and notch still runs the check itself.
func (c Call) commands() []string {
	commands := []string{
		"git diff", "git log", "git show", "git status", "notch show", "notch search", "notch discoveries",
		"notch note", "notch add",
	}
	if c.Dir != "" {
		commands = append(commands, shell.Join("git", "-C", c.Dir, "diff"))
	}
	for _, check := range c.Checks {
		parts, _ := shell.Parse(check) // a line that bash cannot read has no parts
		for _, part := range parts {
			if part.Text != "" && !slices.Contains(commands, part.Text) {
				commands = append(commands, part.Text)
			}
		}
	}
	return slices.DeleteFunc(commands, func(command string) bool { return strings.ContainsAny(command, ",()\n") })
}

// modelFlag names the model, or what the host has in place of a tier's own name. Empty is the host's default.
func (c Call) modelFlag(tiers map[string]string) []string {
	model := c.Model
	if own, isTier := tiers[model]; isTier {
		model = own
	}
	if model == "" {
		return nil
	}
	return []string{"--model=" + model}
}
