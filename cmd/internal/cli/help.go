package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// everyday holds the commands that most people need, in the order in which they meet them.
var everyday = []string{"init", "next", "start", "verify", "done", "status", "run", "pr"}

// variants holds, by command, one that does nearly the same. Only the former's help names it.
var variants = map[string]string{"board": "watch", "graph": "waves", "search": "discoveries", "audit": "check"}

// seeAlso names the command's variant, if it has one.
func seeAlso(command *cobra.Command) string {
	for _, other := range command.Root().Commands() {
		if command.Parent() == command.Root() && other.Name() == variants[command.Name()] {
			return fmt.Sprintf("\nSee also:\n  notch %s   %s\n", other.Name(), other.Short)
		}
	}
	return ""
}

// overview is the help of notch itself. It describes the everyday commands, and only names the others.
func overview(root *cobra.Command) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s\n\nUsage:\n  notch [command]\n\nEveryday commands:\n", root.Long)
	commands := root.Commands()
	for _, name := range everyday {
		at := slices.IndexFunc(commands, func(command *cobra.Command) bool { return command.Name() == name })
		fmt.Fprintf(&text, "  %-8s %s\n", name, commands[at].Short)
	}
	fmt.Fprintf(&text, "\nExamples:\n%s\n\nMore commands:\n", root.Example)
	for _, group := range root.Groups() {
		fmt.Fprintf(&text, "  %-20s %s\n", group.Title, strings.Join(lesserCommands(root, group), ", "))
	}
	fmt.Fprintf(&text, "\nFlags:\n%s\n", root.LocalFlags().FlagUsages())
	text.WriteString(`Run "notch demo" for a tour, and "notch COMMAND --help" ` +
		"for a command's flags and an example.\n")
	return text.String()
}

// lesserCommands names the commands of a group that are not for every day, nor another's variant.
func lesserCommands(root *cobra.Command, group *cobra.Group) []string {
	var names []string
	unlisted := slices.Concat(everyday, slices.Collect(maps.Values(variants)))
	for _, command := range root.Commands() {
		if command.GroupID == group.ID && !slices.Contains(unlisted, command.Name()) {
			names = append(names, command.Name())
		}
	}
	return names
}
