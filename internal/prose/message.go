package prose

import (
	"fmt"
	"strings"
)

// SomeOf lists the first few items, and says how many it left out.
func SomeOf[S ~string](items []S) string { return List(items, 8) }

// LastLines keeps the first line of a long text and its end.
func LastLines(text string, most int) string {
	lines := strings.Split(text, "\n")
	if len(lines) <= most {
		return text
	}
	return fmt.Sprintf("%s\n(%d lines left out)\n%s", lines[0], len(lines)-most, strings.Join(lines[len(lines)-most+1:], "\n"))
}

// Capitalize gives a message its capital, unless it opens with a name.
func Capitalize(message string) string {
	if strings.HasPrefix(message, "a ") || strings.HasPrefix(message, "the ") {
		return strings.ToUpper(message[:1]) + message[1:]
	}
	return message
}

func Because(reason string) string {
	if reason == "" {
		return ""
	}
	return ": " + reason
}
