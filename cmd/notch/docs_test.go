package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestEveryRuleHasItsScript(t *testing.T) {
	for name, script := range map[string]string{"faults.md": "`([a-z-]+/\\w+)`", "tdd-rules.md": "(?m)\\| `([^`]+)` \\|$", "hooks.md": "`((?:hook|tdd-\\w+)/\\w+)`"} {
		page, err := os.ReadFile(filepath.Join(root, "docs", name))
		if err != nil {
			t.Fatal(err)
		}
		rows := regexp.MustCompile(script).FindAllSubmatch(page, -1)
		if len(rows) == 0 {
			t.Fatalf("%s names no script", name)
		}
		for _, row := range rows {
			if _, err := os.Stat(filepath.Join(root, "testdata", "scripts", string(row[1])+".txtar")); err != nil {
				t.Error(err)
			}
		}
	}
}

// quoted requires that a page's transcript is stdout with parts left out. A command may be a part of a longer one.
func quoted(ts *testscript.TestScript, args []string) {
	block := regexp.MustCompile("(?s)```console\n(.*?)```").FindStringSubmatch(ts.ReadFile(args[0]))
	if block == nil {
		ts.Fatalf("%s has no console block", args[0])
	}
	rest := ts.ReadFile("stdout")
	for line := range strings.SplitSeq(block[1], "\n") {
		if command, isCommand := strings.CutPrefix(line, "$ "); isCommand {
			command, _, _ = strings.Cut(command, " #")
			line = "$ …" + strings.TrimSpace(command) + "…"
		} else if line == "" {
			continue
		}
		at := regexp.MustCompile("(?m)^" + strings.ReplaceAll(regexp.QuoteMeta(line), "…", ".*") + "$").FindStringIndex(rest)
		if at == nil {
			ts.Fatalf("%s quotes %q, which is not in the rest of stdout", args[0], line)
		}
		rest = rest[at[1]:]
	}
}
