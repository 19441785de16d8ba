package cli

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

//go:generate go test -run ^TestReferenceIsCurrent$ -update

var update = flag.Bool("update", false, "write the command reference")

const regenerate = "go generate ./cmd/internal/cli"

func TestReferenceIsCurrent(t *testing.T) {
	const file = "../../../docs/reference.md"
	cobra.EnableCommandSorting = false // the commands are listed in the order of their use
	t.Cleanup(func() { cobra.EnableCommandSorting = true })
	want := reference(newRoot())
	if *update {
		if err := os.WriteFile(file, []byte(want), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(file); err != nil || strings.ReplaceAll(string(got), "\r\n", "\n") != want {
		t.Errorf("docs/reference.md is not what the commands' help says. Run: %s", regenerate)
	}
}

// reference returns the help of every command as one page, with an index by group.
func reference(root *cobra.Command) string {
	var index, body strings.Builder
	for _, group := range root.Groups() {
		var links []string
		title := strings.TrimSuffix(group.Title, ":")
		fmt.Fprintf(&body, "\n## %s\n", title)
		for _, command := range root.Commands() {
			if command.GroupID == group.ID && command.IsAvailableCommand() {
				links = append(links, fmt.Sprintf("[%s](#notch-%[1]s)", command.Name()))
				describe(&body, command)
			}
		}
		fmt.Fprintf(&index, "| %s | %s |\n", title, strings.Join(links, ", "))
	}
	const page = "# Command reference\n\nThis page is made from the commands' help by `%s`; do not edit it. " +
		"[Concepts](concepts.md) says how they fit together.\n\n" +
		"| To | Commands |\n|---|---|\n%s\nEvery command takes these flags:\n%s%s"
	return fmt.Sprintf(page, regenerate, &index, flagTable(root.PersistentFlags()), &body)
}

func describe(page *strings.Builder, command *cobra.Command) {
	fmt.Fprintf(page, "\n### %s\n", command.CommandPath())
	if use := strings.TrimSuffix(command.UseLine(), " [flags]"); use != command.CommandPath() {
		fmt.Fprintf(page, "\n`%s`\n", use)
	}
	fmt.Fprintf(page, "\n%s\n%s", escaped(cmp.Or(command.Long, command.Short+".")), flagTable(command.LocalFlags()))
	if command.Example != "" {
		fmt.Fprintf(page, "\n```sh%s\n```\n", strings.ReplaceAll("\n"+command.Example, "\n  ", "\n"))
	}
	for _, child := range command.Commands() {
		if child.IsAvailableCommand() {
			describe(page, child)
		}
	}
}

func flagTable(flags *pflag.FlagSet) string {
	var rows strings.Builder
	flags.VisitAll(func(f *pflag.Flag) {
		if f.Hidden {
			return
		}
		placeholder, usage := pflag.UnquoteUsage(f)
		name := strings.TrimSpace("--" + f.Name + " " + placeholder)
		if f.Shorthand != "" {
			name = "-" + f.Shorthand + ", " + name
		}
		switch f.DefValue {
		case "", "false", "0", "0s", "[]":
		default:
			usage += " (default " + f.DefValue + ")"
		}
		cell := strings.NewReplacer("|", `\|`, "\n", " ")
		fmt.Fprintf(&rows, "| `%s` | %s |\n", cell.Replace(name), cell.Replace(escaped(usage)))
	})
	if rows.Len() == 0 {
		return ""
	}
	return "\n| Flag | Meaning |\n|---|---|\n" + rows.String()
}

// escaped prepares help's plain text for Markdown. What is in backticks, or in an indented paragraph, is code there too.
func escaped(text string) string {
	escape := strings.NewReplacer("<", `\<`, "*", `\*`, "$", `\$`, " _", ` \_`)
	paragraphs := strings.Split(text, "\n\n")
	for i, paragraph := range paragraphs {
		if strings.HasPrefix(paragraph, " ") {
			paragraphs[i] = "```\n" + paragraph + "\n```"
			continue
		}
		parts := strings.Split(paragraph, "`")
		for j := 0; j < len(parts); j += 2 {
			parts[j] = escape.Replace(parts[j])
		}
		paragraphs[i] = strings.Join(parts, "`")
	}
	return strings.Join(paragraphs, "\n\n")
}
