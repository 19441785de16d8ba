// Package intent owns reading what an agent's tool call would do: the files that it
// would change, and the commands in it that are not an agent's to run. It does no I/O.
package intent

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state"
)

// Intent is one thing that a call would do:
// run a command that is refused wherever notch governs, or else change a file.
type Intent struct {
	// Path is the folder that the command acts in, or the file.
	Path    string
	Refusal *state.Error
	// Apply and Ticks are as in guard.FileEdit.
	Apply change
	Ticks bool
	// AddsTick is true of a replacement whose new text has more ticks than its old.
	AddsTick bool
	// Typed is the word of a command from which Path was made, with nothing expanded.
	Typed string
	// MayBeScript is true if that word may be a sed or perl script, and not a file. Unlinks is true if the command
	// removes a symbolic link itself, and not its target.
	MayBeScript, Unlinks bool
}

// input holds the arguments of every tool that is read. No two hosts give one name two meanings.
type input struct {
	Command string `json:"command"`
	Dir     string `json:"dir_path"`
	Workdir string `json:"workdir"`
	File    string `json:"file_path"`
	Content string `json:"content"`
	replacement
	Edits []replacement `json:"edits"`
}

// Of returns the intents of a call made in dir. A tool that it does not know has none.
func Of(tool string, arguments json.RawMessage, dir string) ([]Intent, error) {
	var read func(in input) ([]Intent, error)
	edit := func(in input, apply change) ([]Intent, error) {
		if in.File == "" {
			return nil, fmt.Errorf("the input of %s has no file_path", tool)
		}
		addsTick := in.addsTick() || slices.ContainsFunc(in.Edits, replacement.addsTick)
		return []Intent{{Path: shell.Resolve(dir, in.File), Apply: apply, AddsTick: addsTick}}, nil
	}
	switch tool {
	case "Bash", "Monitor", "run_shell_command":
		read = func(in input) ([]Intent, error) {
			return ofLine(in.Command, shell.Resolve(dir, cmp.Or(in.Dir, in.Workdir)), 0)
		}
	case "apply_patch":
		read = func(in input) ([]Intent, error) { return ofPatch(in.Command, dir), nil }
	case "Write", "write_file":
		read = func(in input) ([]Intent, error) { return edit(in, overwrite(in.Content)) }
	case "Edit", "replace":
		read = func(in input) ([]Intent, error) { return edit(in, in.apply) }
	case "MultiEdit":
		read = func(in input) ([]Intent, error) { return edit(in, inSequence(in.Edits)) }
	default:
		return nil, nil
	}
	var in input
	if err := json.Unmarshal(arguments, &in); err != nil {
		return nil, fmt.Errorf("the input of %s cannot be read: %w", tool, err)
	}
	return read(in)
}
