package state

import (
	"fmt"
	"strings"
)

// someOf lists the first few items, and says how many it left out.
func someOf[S ~string](items []S) string {
	const most = 8
	names := make([]string, min(len(items), most))
	for i := range names {
		names[i] = string(items[i])
	}
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), len(items)-most)
	}
	return strings.Join(names, ", ")
}

// lastLines keeps the first line of a long text and its end.
func lastLines(text string, most int) string {
	lines := strings.Split(text, "\n")
	if len(lines) <= most {
		return text
	}
	return fmt.Sprintf("%s\n(%d lines left out)\n%s", lines[0], len(lines)-most, strings.Join(lines[len(lines)-most+1:], "\n"))
}
