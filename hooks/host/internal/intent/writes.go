package intent

import (
	"slices"
	"strings"

	"github.com/notch/notch/internal/shell"
)

// redirections returns the files that the command's output goes to.
func (c command) redirections() []Intent {
	text, known := c.output()
	return slices.Concat(c.edits(c.Overwrites, overwrite(text), known), c.edits(c.Appends, extend(text), known))
}

// output returns what the command prints, where the line shows that.
func (c command) output() (text string, known bool) {
	switch {
	case c.program == "echo":
		return strings.Join(c.args, " ") + "\n", true
	case c.program == "cat" && len(c.args) == 0:
		return c.Input, c.Input != ""
	}
	return "", false
}

// writes returns the files that one of the usual programs changes.
func (c command) writes() []Intent {
	flags, files := split(c.args, oneOf())
	switch c.program {
	case "rm":
		intents := c.edits(files, overwrite(""), true)
		for i := range intents {
			intents[i].Unlinks = !strings.HasSuffix(intents[i].Typed, "/")
		}
		return intents
	case "truncate":
		return c.edits(files, overwrite(""), true)
	case "mv", "mkdir", "rmdir", "touch":
		return c.edits(append(files, targetFolders(c.args)...), nil, false)
	case "cp":
		if folders := targetFolders(c.args); len(folders) > 0 {
			return c.edits(folders, nil, false)
		}
		return c.edits(files[max(len(files)-1, 0):], nil, false)
	case "tee":
		if slices.ContainsFunc(flags, oneOf("-a", "--append")) {
			return c.edits(files, extend(c.Input), c.Input != "")
		}
		return c.edits(files, overwrite(c.Input), c.Input != "")
	case "sed", "perl":
		if slices.ContainsFunc(flags, func(flag string) bool {
			return hasShortFlag(flag, 'i', "efIM") || strings.HasPrefix(flag, "--in-place")
		}) {
			intents := c.edits(files, nil, false)
			for i := range intents {
				intents[i].Ticks = slices.ContainsFunc(c.args, substitutesTick)
				intents[i].MayBeScript = true
			}
			return intents
		}
	}
	return nil
}

// targetFolders returns what cp or mv is given by -t.
func targetFolders(args []string) []string {
	flags, _ := split(args, oneOf("-t", "--target-directory"))
	var folders []string
	for _, flag := range flags {
		for _, name := range []string{"--target-directory=", "-t=", "-t"} {
			if folder, found := strings.CutPrefix(flag, name); found {
				folders = append(folders, folder)
				break
			}
		}
	}
	return folders
}

func (c command) edits(files []string, apply change, known bool) []Intent {
	if !known {
		apply = nil
	}
	var intents []Intent
	for _, file := range files {
		intents = append(intents, Intent{Path: shell.Resolve(c.dir, file), Apply: apply, Typed: file})
	}
	return intents
}

// substitutesTick reports whether a script has an s/OLD/NEW/ that writes [x] where there was none.
func substitutesTick(script string) bool {
	script = strings.ToLower(strings.NewReplacer(`\/`, "", `\`, "").Replace(script))
	for _, delimiter := range []string{"/", "|", "#"} {
		parts := strings.Split(script, delimiter)
		for i := 0; i+2 < len(parts); i++ {
			verb, old, replacement := parts[i], parts[i+1], parts[i+2]
			if strings.HasSuffix(verb, "s") && !strings.Contains(old, "[x]") && strings.Contains(replacement, "[x]") {
				return true
			}
		}
	}
	return false
}
