package state

import (
	"fmt"
	"strings"

	"github.com/notch/notch/internal/prose"
)

// someOf lists the first few items, and says how many it left out.
func someOf[S ~string](items []S) string { return prose.List(items, 8) }

// lastLines keeps the first line of a long text and its end.
func lastLines(text string, most int) string {
	lines := strings.Split(text, "\n")
	if len(lines) <= most {
		return text
	}
	return fmt.Sprintf("%s\n(%d lines left out)\n%s", lines[0], len(lines)-most, strings.Join(lines[len(lines)-most+1:], "\n"))
}

// sentence gives a message its capital, unless it opens with a name.
func sentence(message string) string {
	if strings.HasPrefix(message, "a ") || strings.HasPrefix(message, "the ") {
		return strings.ToUpper(message[:1]) + message[1:]
	}
	return message
}

func because(reason string) string {
	if reason == "" {
		return ""
	}
	return ": " + reason
}
