package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"mvdan.cc/sh/v3/syntax"
)

var (
	codeBlock = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")
	codeSpan  = regexp.MustCompile("`([^`\n]+)`")
	flagName  = regexp.MustCompile(`(?:^|[\s\[])--([a-z][a-z-]*)`)

	// A command follows a prompt in a transcript, and opens a step in a CI recipe.
	commandIn = map[string]*regexp.Regexp{
		"console": regexp.MustCompile(`(?m)^\$ (.*)`),
		"yaml":    regexp.MustCompile(`(?m)^ *(?:- |run: )?(notch .*)`),
		"":        regexp.MustCompile(`(?m)^(notch .*)`),
	}
)

func newRoot() *cobra.Command {
	return rootCommand(&app{console: &console{stdout: io.Discard, stderr: io.Discard}})
}

// manual returns each page's text by its name.
func manual(t *testing.T) map[string]string {
	pages := map[string]string{}
	for _, pattern := range []string{"../../../README.md", "../../../docs/*.md"} {
		names, _ := filepath.Glob(pattern)
		for _, name := range names {
			text, err := os.ReadFile(name)
			if err != nil {
				t.Fatal(err)
			}
			pages[filepath.Base(name)] = strings.ReplaceAll(string(text), "\r\n", "\n")
		}
	}
	return pages
}

func TestManualCommandsParse(t *testing.T) {
	parsed := 0
	for name, text := range manual(t) {
		for _, block := range codeBlock.FindAllStringSubmatch(text, -1) {
			script, err := syntax.NewParser().Parse(strings.NewReader(shellOf(block[1], block[2])), name)
			if err != nil {
				t.Error(err)
				continue
			}
			for node := range syntax.Preorder(script) {
				call, isCall := node.(*syntax.CallExpr)
				if isCall && len(call.Args) > 0 && call.Args[0].Lit() == "notch" {
					parsed++
					if err := accept(call.Args[1:]); err != nil {
						t.Errorf("%s: %v, in:\n%s", name, err, block[2])
					}
				}
			}
		}
	}
	if parsed < 100 {
		t.Errorf("found only %d commands", parsed)
	}
}

// shellOf returns the commands of a code block.
func shellOf(language, code string) string {
	var script strings.Builder
	if language == "sh" {
		return code
	} else if pattern := commandIn[language]; pattern != nil {
		for _, match := range pattern.FindAllStringSubmatch(code, -1) {
			script.WriteString(match[1] + "\n")
		}
	}
	return script.String()
}

// accept does all that notch does with its arguments before it runs a command. A quoted word stands for any value.
func accept(words []*syntax.Word) error {
	args := make([]string, len(words))
	for i, word := range words {
		args[i] = cmp.Or(word.Lit(), "quoted")
	}
	command, rest, err := newRoot().Find(args)
	if err != nil {
		return err
	}
	command.InitDefaultHelpFlag()
	if err := command.ParseFlags(rest); err != nil {
		return err
	}
	if err := command.ValidateArgs(command.Flags().Args()); err != nil {
		return fmt.Errorf("%s: %w", command.CommandPath(), err)
	}
	if err := command.ValidateRequiredFlags(); err != nil {
		return err
	}
	return command.ValidateFlagGroups()
}

// In prose and tables a command has placeholders, and often no `notch`, so only its flags are looked up.
func TestManualNamesRealFlags(t *testing.T) {
	root := newRoot()
	for name, text := range manual(t) {
		for _, span := range codeSpan.FindAllStringSubmatch(codeBlock.ReplaceAllString(text, ""), -1) {
			line, isNotch := strings.CutPrefix(span[1], "notch ")
			words := strings.Fields(line)
			if len(words) == 0 || !isNotch && (quotesOtherTools[name] || line == "commit --no-verify") {
				continue
			}
			command, _, _ := root.Find(words[:min(2, len(words))])
			if command == root {
				if isNotch && line[0] >= 'a' && line[0] <= 'z' {
					t.Errorf("%s: `%s` is no command", name, span[1])
				}
				continue
			}
			command.InitDefaultHelpFlag()
			for _, flag := range flagName.FindAllStringSubmatch(line, -1) {
				if command.Flag(flag[1]) == nil {
					t.Errorf("%s: `%s`: %s has no --%s", name, span[1], command.CommandPath(), flag[1])
				}
			}
		}
	}
}

// quotesOtherTools holds the pages on which a command without `notch` may be another program's.
var quotesOtherTools = map[string]bool{"architecture.md": true}
