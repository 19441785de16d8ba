package host

import (
	"path/filepath"
	"slices"
	"strings"
)

// unignoreComment stands above notch's line in a host's ignore file, and shows that the line is notch's.
const unignoreComment = "# notch: agents read and edit the files in tasks' worktrees"

// unignore lets the host read the folder of worktrees, which git ignores.
func (d *draft) unignore(name, folder string) error {
	f, err := d.open(name)
	line := "!/" + folder + "/"
	if err != nil || !filepath.IsLocal(folder) || slices.Contains(strings.Fields(f.text), line) {
		return err
	}
	end := newline(f.text)
	f.text = withoutUnignore(f.text)
	if f.text == "" || strings.HasSuffix(f.text, "\n") {
		f.text += unignoreComment + end + line + end
	} else { // the file had no last line end, and still has none
		f.text += end + unignoreComment + end + line
	}
	return nil
}

// withoutUnignore returns the text as it was before unignore.
func withoutUnignore(text string) string {
	end := newline(text)
	before, rest, found := strings.Cut(text, unignoreComment+end+"!")
	if !found {
		return text
	}
	_, after, ended := strings.Cut(rest, "\n")
	if !ended {
		return strings.TrimSuffix(before, end)
	}
	return before + after
}
