package preset

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// arguments returns what bash hands to the host's program.
func arguments(t *testing.T, name string, call Call) []string {
	t.Helper()
	p, found := Named(name)
	if !found {
		t.Fatalf("no preset is called %s", name)
	}
	output, err := exec.Command("bash", "-c", p.Name+`() { printf '%s\0' "$@"; }; `+p.Command(call)).Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSuffix(string(output), "\x00"), "\x00")
}

func TestPermissions(t *testing.T) {
	worker := Call{Model: "haiku", Dir: "/w/1", Edits: true, Checks: []string{"go vet ./... && go test ./... 2>&1"}}
	reviewer := Call{Model: "opus", ResultFile: "/r/1/result.json", ReadDirs: []string{"/home/my plan [1]/"}}
	for _, c := range []struct {
		host       string
		call       Call
		has, lacks []string
	}{
		{
			"claude", worker,
			[]string{
				"--print", "--permission-mode|acceptEdits", "--model=haiku",
				"Bash(go vet ./... *)|Bash(go test ./... *)", "Bash(git -C /w/1 diff *)",
			},
			[]string{"Edit(", "Read("},
		},
		{
			"claude", reviewer,
			[]string{
				"--permission-mode|dontAsk", "--allowedTools|Edit(//r/1/result.json)", `Read(//home/my plan \[1\]/**)`,
			},
			[]string{"--add-dir", "go test"},
		},
		{"codex", worker, []string{"exec|", "--sandbox|workspace-write|-"}, []string{"--model", "--add-dir"}},
		{"codex", reviewer, []string{"--sandbox|workspace-write", "--add-dir|/r/1|-"}, []string{"--model", "my plan"}},
		{"codex", Call{Model: "own"}, []string{"--sandbox|read-only|--model=own|-"}, nil},
		{
			"gemini", worker,
			[]string{"--model=flash-lite", "--allowed-tools|write_file,replace,", ",run_shell_command(go test ./...)"},
			[]string{"--include-directories"},
		},
		{
			"gemini", reviewer,
			[]string{
				"--model=pro", "--include-directories|/home/my plan [1]/|--include-directories|/r/1|", "write_file",
			},
			[]string{"replace"},
		},
		{"Gemini", Call{}, []string{"--approval-mode|default"}, []string{"--model", "write_file"}},
	} {
		line := strings.Join(arguments(t, c.host, c.call), "|")
		for _, part := range c.has {
			if !strings.Contains(line, part) {
				t.Errorf("%s lacks %s: %s", c.host, part, line)
			}
		}
		for _, part := range c.lacks {
			if strings.Contains(line, part) {
				t.Errorf("%s has %s: %s", c.host, part, line)
			}
		}
	}
}

func TestTextStaysText(t *testing.T) {
	const model = `it's $(exit 1) "m"`
	for _, name := range Names() {
		checks := []string{"a --only x,replace", "b 'c) Edit(d'", "e 'open"}
		words := arguments(t, name, Call{Model: model, Checks: checks})
		if !slices.Contains(words, "--model="+model) {
			t.Errorf("%s lost the model: %q", name, words)
		}
		if line := strings.Join(words, " "); strings.Contains(line, "replace") || strings.Contains(line, "Edit(") {
			t.Errorf("a check gave %s a tool: %s", name, line)
		}
	}
	if _, found := Named("cursor"); found {
		t.Error("an unknown host has a preset")
	}
}
