package intent

import (
	"strings"

	"github.com/notch/notch/internal/shell"
)

// ofPatch reads a patch in Codex's format: one header for each file, followed by lines that open with "+", "-", " " or
// "@@".
func ofPatch(patch, dir string) []Intent {
	var intents []Intent
	rest := lines(plain(patch))
	for len(rest) > 0 {
		header, name, _ := strings.Cut(strings.TrimSpace(rest[0]), ": ")
		end := 1
		for end < len(rest) && !isHeader(rest[end]) {
			end++
		}
		body, path := rest[1:end], shell.Resolve(dir, name)
		rest = rest[end:]
		switch header {
		case "*** Add File":
			content := strings.Join(readHunks(body)[0].fresh, "\n") + "\n"
			intents = append(intents, Intent{Path: path, Apply: overwrite(content)})
		case "*** Delete File":
			intents = append(intents, Intent{Path: path, Apply: overwrite("")})
		case "*** Update File":
			intents = append(intents, Intent{Path: path, Apply: applyHunks(readHunks(body))})
		case "*** Move to":
			// The hunks of a file that moves stand under this header, and apply to the file before it.
			if len(intents) > 0 {
				intents[len(intents)-1].Apply = applyHunks(readHunks(body))
			}
			intents = append(intents, Intent{Path: path})
		}
	}
	return intents
}

func isHeader(line string) bool {
	return strings.HasPrefix(line, "*** ") && !strings.HasPrefix(line, "*** End of File")
}

// hunk replaces old lines that come after the anchor.
type hunk struct {
	anchor     string
	old, fresh []string
}

// readHunks returns at least one hunk.
func readHunks(body []string) []hunk {
	hunks := []hunk{{}}
	for _, line := range body {
		h := &hunks[len(hunks)-1]
		mark := line[:min(len(line), 1)]
		text := line[len(mark):]
		switch mark {
		case "@":
			hunks = append(hunks, hunk{anchor: strings.TrimSpace(strings.TrimPrefix(line, "@@"))})
		case "+":
			h.fresh = append(h.fresh, text)
		case "-":
			h.old = append(h.old, text)
		case " ", "":
			h.old = append(h.old, text)
			h.fresh = append(h.fresh, text)
		}
	}
	return hunks
}

func applyHunks(hunks []hunk) change {
	return func(text string) (string, bool) {
		var found bool
		edited, at := lines(plain(text)), 0
		for _, h := range hunks {
			if h.anchor != "" {
				at = seek(edited, at, []string{h.anchor}) + 1
				if at == 0 {
					return "", false
				}
			}
			if len(h.old) == 0 {
				edited = append(edited, h.fresh...)
				continue
			}
			edited, at, found = replaceLines(edited, at, h.old, h.fresh)
			if !found {
				return "", false
			}
		}
		return strings.Join(edited, "\n") + "\n", true
	}
}
