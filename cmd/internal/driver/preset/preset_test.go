package preset

import (
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
	"github.com/tidwall/gjson"

	"github.com/notch/notch/cmd/internal/driver/permit"
)

func launch(t *testing.T, name string, call Call) Launch {
	t.Helper()
	p, found := Named(name)
	if !found {
		t.Fatalf("no preset is called %s", name)
	}
	call.Getenv = func(variable string) string { return map[string]string{"HOME": "/h"}[variable] }
	return p.Launch(call)
}

// arguments returns what bash hands to the host's program, and last the settings that OpenCode is given.
func arguments(t *testing.T, name string, call Call) []string {
	t.Helper()
	program := strings.ToLower(name) + `() { printf '%s\0' "$@" "$OPENCODE_CONFIG_CONTENT"; }; `
	output, err := exec.Command("bash", "-c", program+launch(t, name, call).Command).Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSuffix(string(output), "\x00"), "\x00")
}

func worker() Call {
	work := permit.Work{Dir: "/w/1", Edits: true, Checks: []string{"npm test"}}
	return Call{
		Model: "haiku", Dir: "/w/1", ReadDirs: []string{"/plan"}, Edits: true, Grant: permit.For(work),
		Folder: "/r/1", Resumable: true,
	}
}

func TestCommandLines(t *testing.T) {
	retry := worker()
	retry.Resume = "abc"
	reviewer := Call{
		Model: "opus", Dir: "/w/1", ReadDirs: []string{"/my plan [1]/"}, Folder: "/r/1", Schema: "{}",
		Grant: permit.For(permit.Work{Dir: "/w/1", Checks: []string{"npm test"}}),
	}
	for _, c := range []struct {
		host       string
		call       Call
		has, lacks []string
	}{
		{
			"claude", worker(),
			[]string{"--permission-mode|acceptEdits", "--model=haiku", "Bash(npm install *)", "hooks agent claude"},
			[]string{"--add-dir", "--resume", "--no-session-persistence", "--json-schema"},
		},
		{"claude", retry, []string{"--resume=abc"}, nil},
		{
			"claude", reviewer,
			[]string{
				"--permission-mode|dontAsk", "--allowedTools|Edit(//r/1/result.json)", `Read(//my plan \[1\]/**)`,
				"--no-session-persistence", "--json-schema|{}", "Bash(npm test *)",
			},
			[]string{"npm install", "Bash(rm"},
		},
		{
			"codex", worker(), []string{"--sandbox|workspace-write", "network_access=true", "--add-dir|/r/1"},
			[]string{"--model", "--ephemeral", "/plan"},
		},
		{"codex", retry, []string{"|resume|abc|-|"}, nil},
		{
			"codex", reviewer, []string{"--sandbox|read-only", "--output-schema|/r/1/schema.json", "--ephemeral"},
			[]string{"network", "--add-dir"},
		},
		{
			"Gemini", worker(),
			[]string{"--model=flash-lite", "--policy|/h/.gemini/policies|--policy|/r/1/policy.toml"},
			[]string{"--allowed-tools", "--skip-trust"},
		},
		{"gemini", retry, []string{"--resume=abc"}, nil},
		{
			"opencode", retry, []string{"--session=abc", `"bash":{"*":"deny",`, `"rm *":"allow"`, `"edit":"allow"`},
			[]string{`"ask"`, "--model"},
		},
		{"opencode", reviewer, []string{`"edit":{"*":"deny","*/1/result.json":"allow"}`}, []string{`"rm *"`}},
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

// Gemini CLI matches a policy's patterns with RE2, as Go does.
func TestGeminiPolicyKeepsToTheTree(t *testing.T) {
	var policy struct {
		Rule []struct{ ArgsPattern, Decision string }
	}
	if _, err := toml.Decode(launch(t, "gemini", worker()).Files["/r/1/policy.toml"], &policy); err != nil {
		t.Fatal(err)
	}
	for _, rule := range policy.Rule {
		if regexp.MustCompile(`\)[*+?{]`).MatchString(rule.ArgsPattern) {
			t.Errorf("Gemini CLI would skip the rule with %s", rule.ArgsPattern)
		}
	}
	decide := func(key, value string) (decision string) {
		for _, rule := range policy.Rule {
			argument := "{\x00" + jsonString(key) + ":\"" + strings.ReplaceAll(value, `"`, `\"`) + "\"\x00}"
			if rule.ArgsPattern != "" && regexp.MustCompile(rule.ArgsPattern).MatchString(argument) {
				decision = rule.Decision
			}
		}
		return decision
	}
	for _, c := range []struct {
		key, want string
		values    []string
	}{
		{"file_path", "allow", []string{"a.js", "app/[...all].js", "/w/1/a.js", "/r/1/result.json"}},
		{"file_path", "", []string{"/plan/design.md", "/w/12/a.js", "/r/1/policy.toml", "~/a"}},
		{"file_path", "deny", []string{"../a", "/w/1/../../plan/design.md"}},
		{"dir_path", "deny", []string{"..", "a/../..", "/plan"}},
		{"command", "", []string{"rm -r a/b", "npm test -- -g one 2>&1", "ls /plan 2>/dev/null", "cd web"}},
		{"command", "deny", []string{
			"rm /a", `rm "/a"`, "rm '/a'", "mv a ../b", "cd ..", "rm ~/a", "rm $HOME/a", "cp -t/a b",
			"echo a > b", "echo a >> /b", "echo a >&b", "npm install -g a", "git diff --output=/a",
		}},
	} {
		for _, value := range c.values {
			if got := decide(c.key, value); got != c.want {
				t.Errorf("%s %s: got %q, want %q", c.key, value, got, c.want)
			}
		}
	}
}

func TestTextStaysText(t *testing.T) {
	const text = `it's $(exit 1) "m"`
	for _, name := range Names() {
		checks := []string{"a --only x,replace", "b 'c) Edit(d'", "e 'open", `f "g"`}
		call := Call{Model: text, Dir: "/" + text, Folder: "/r", Grant: permit.For(permit.Work{Checks: checks})}
		words := arguments(t, name, call)
		if !slices.Contains(words, "--model="+text) {
			t.Errorf("%s lost the model: %q", name, words)
		}
		if line := strings.Join(words, " "); strings.Contains(line, "replace") || strings.Contains(line, "Edit(d") {
			t.Errorf("a check gave %s a tool: %s", name, line)
		}
		if settings := words[len(words)-1]; name == "opencode" && !gjson.Valid(settings) {
			t.Errorf("the settings are no JSON: %s", settings)
		}
	}
	if _, found := Named("cursor"); found {
		t.Error("an unknown host has a preset")
	}
}

func TestSchema(t *testing.T) {
	const example = `{"status": "completed", "scores": {"a": <1 to 5>},
		"issues": [{"grade": "A|B", "line": 3, "met": true}]}`
	schema := gjson.Parse(Schema(example, true))
	for path, want := range map[string]string{
		"required":                       `["scores","issues","status","error"]`,
		"properties.status.enum":         `["completed","failed"]`,
		"properties.scores.properties.a": `{"type":"number","minimum":1,"maximum":5}`,
		"properties.issues.items.properties": `{"grade":{"type":"string","enum":["A","B"]},` +
			`"line":{"type":["integer","null"]},"met":{"type":"boolean"}}`,
		"properties.issues.items.additionalProperties": "false",
	} {
		if got := schema.Get(path).Raw; got != want {
			t.Errorf("%s is %s, not %s", path, got, want)
		}
	}
}
