// Package preset owns all that `notch run` knows of each agent host: how to start it without a terminal, with the
// permissions that a stage needs, and how to read what it prints. It does no I/O.
package preset

import (
	"encoding/json"
	"path"
	"path/filepath"
	"strings"

	"github.com/notch/notch/cmd/internal/driver/permit"
	"github.com/notch/notch/internal/shell"
)

// Call is what one agent must be able to do. Its paths are absolute.
type Call struct {
	// Model may be empty, for the host's default. Each host takes haiku, sonnet and opus in its own way.
	Model string
	// Dir is the agent's working directory, and ReadDirs lie outside it.
	Dir      string
	ReadDirs []string
	// Edits is whether the role may change the files of its working directory.
	Edits bool
	Grant permit.Grant
	// Folder is the call's own, and holds its result file. It lies outside any .git, which hosts protect.
	Folder string
	// Schema is the JSON Schema of the report that is due, or "".
	Schema string
	// Resume names the conversation to go on with, or is "". Resumable keeps this one for that.
	Resume    string
	Resumable bool
	// Getenv reads the user's environment.
	Getenv func(string) string
}

// ResultFile returns where the agent may write its result.
func (c Call) ResultFile() string { return c.file("result.json") }

func (c Call) file(name string) string { return filepath.Join(c.Folder, name) }

// Launch starts one agent.
type Launch struct {
	// Command is a line of bash that reads the brief on stdin.
	Command string
	// Files, by their paths, and Folders must be there first.
	Files   map[string]string
	Folders []string
	// Permissions tells the agent what it may do.
	Permissions string
}

// Preset is one host.
type Preset struct {
	// Name is also that of the host's program.
	Name string
	// TakesSchema is true of a host that holds the agent's final answer to a schema.
	TakesSchema bool
	// ReportsCost is true of one that says what a call cost in money.
	ReportsCost bool
	Launch      func(Call) Launch

	newReader func() reader
}

func presets() []Preset {
	return []Preset{
		{Name: "claude", TakesSchema: true, ReportsCost: true, Launch: claude, newReader: newClaudeReader},
		{Name: "codex", TakesSchema: true, Launch: codex, newReader: newCodexReader},
		{Name: "gemini", Launch: gemini, newReader: newGeminiReader},
		{Name: "opencode", ReportsCost: true, Launch: openCode, newReader: newOpenCodeReader},
	}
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

// StartedBy returns the host that a user's own command line starts, if it is one that has a preset.
func StartedBy(line string) (Preset, bool) {
	commands, _ := shell.Parse(line) // a line that bash cannot read starts nothing
	for _, command := range commands {
		if len(command.Words) == 0 {
			continue
		}
		if p, found := Named(path.Base(command.Words[0])); found {
			return p, true
		}
	}
	return Preset{}, false
}

// modelFlag returns the --model flag, with a tier's name translated by tiers. It returns nil for the host's default
// model.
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

// noTiers leaves each tier to the host's default model.
func noTiers() map[string]string { return map[string]string{"haiku": "", "sonnet": "", "opus": ""} }

// listedPermissions is what the agent is told where the host grants commands one by one.
func (c Call) listedPermissions() string {
	text := "Nobody can answer a prompt. You may run these, with any arguments: " + c.Grant.Summary() + "."
	if len(c.Grant.FileCommands) > 0 {
		text += " On paths relative to your folder, and inside it: " + strings.Join(c.Grant.FileCommands, ", ") + "."
	}
	return text + " Other commands are denied; if the work needs one, say so."
}

func jsonString(text string) string {
	data, _ := json.Marshal(text) // a string always encodes
	return string(data)
}
