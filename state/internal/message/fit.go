package message

import (
	"strings"
	"unicode/utf16"

	"github.com/rivo/uniseg"

	"github.com/notch/notch/internal/prose"
)

const (
	// longestLine is commitlint's limit on every line.
	longestLine = 100
	// bodyWidth is git's custom.
	bodyWidth = 72
)

// fitted returns prefix and text as a subject with no full stop. Long text is cut, and is whole in the body.
func fitted(prefix, text string) string {
	text = strings.TrimRight(prose.Squeeze(text), ". ")
	room := longestLine - len(prefix)
	if length(text) <= room {
		return prefix + text
	}
	start, _ := cut(text, room-1)
	return prefix + strings.TrimRight(start, ".,;: ") + "…\n\n" + wrapped(text)
}

// wrapped returns text as one paragraph of a body.
func wrapped(text string) string { return strings.Join(lines(prose.Squeeze(text), bodyWidth), "\n") }

func lines(text string, width int) []string {
	var all []string
	for text != "" {
		var line string
		line, text = cut(text, width)
		all = append(all, line)
	}
	return all
}

// cut splits text so that its start fits the width: at a space, or failing that between two characters.
func cut(text string, width int) (start, rest string) {
	end, used := 0, 0
	for end < len(text) {
		character, _, _, _ := uniseg.FirstGraphemeClusterInString(text[end:], -1)
		used += length(character)
		if used > width && end > 0 {
			break
		}
		end += len(character)
	}
	if end == len(text) {
		return text, ""
	}
	if space := strings.LastIndexByte(text[:end+1], ' '); space > 0 {
		return text[:space], text[space+1:]
	}
	return text[:end], text[end:]
}

// length counts as commitlint does, in UTF-16.
func length(text string) int { return len(utf16.Encode([]rune(text))) }
