package config

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/state/errcode"
)

const everyKey = `workflow = "tdd"
plans = ["specs/*/tasks.md"]
worktrees = true
worktree_dir = "../trees/"
copy = [".env*"]
documents = ["design.md"]
max_in_flight = 4
remote = "origin"
claim_prefix = "refs/heads/claims/"
test_files = ["checks/", "*.t"]
home_commits = true

[checks]
setup = "s"
format = "f"
lint = "l"
test = """
one
two"""
build = "b"
integration = "i"
e2e = "e"
e2e_setup = "up"
e2e_teardown = "down"
timeout = "90s"

[limits]
rework = 3
green = 1

[commit]
task = "{task}: {title}"

[smoke]
start = "serve"
port = 8080
probes = [{ path = "/users", status = [401] }, { path = "/" }]

[agents]
default = "agent"

[plan."v1.2"]
worktrees = false
documents = []
home_commits = false
briefs = "./prompts/"
limits.green = 0
checks = { lint = "", test = "other" }
`

func parse(t testing.TB, text string) *Config {
	t.Helper()
	c, err := Parse([]byte(text))
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return c
}

func TestDefaults(t *testing.T) {
	c := parse(t, "")
	s := c.For("any")
	if c.Plans != nil || len(c.Overridden()) > 0 || s.Workflow != "" || s.Worktrees != nil || s.Documents != nil ||
		s.WorktreeDir != ".worktrees" || !reflect.DeepEqual(s.Checks, Checks{Timeout: 10 * time.Minute, Parallel: 1}) {
		t.Errorf("got %+v", c)
	}
}

func TestEveryKeyAndItsOverride(t *testing.T) {
	want := Settings{
		Workflow: "tdd", Worktrees: new(true), WorktreeDir: "../trees", Copy: []string{".env*"},
		Documents: []string{"design.md"}, MaxInFlight: 4, Remote: "origin", ClaimPrefix: "refs/heads/claims",
		TestFiles: []string{"checks/", "*.t"}, HomeCommits: true, Briefs: ".notch/briefs",
		Checks: Checks{
			Setup: "s", Format: "f", Lint: "l", Test: "one\ntwo", Build: "b", Integration: "i",
			E2E: "e", E2ESetup: "up", E2ETeardown: "down", Timeout: 90 * time.Second, Parallel: 1,
		},
		Limits: map[string]int{"rework": 3, "green": 1},
		Commit: Commit{"{task}: {title}"},
		Smoke:  Smoke{"serve", 8080, time.Minute, []Probe{{"/users", []int{401}}, {"/", []int{200, 404}}}},
		Agents: map[string]string{"default": "agent"},
	}
	c := parse(t, everyKey)
	changed := c.For("other")
	*changed.Worktrees, changed.Copy[0], changed.Limits["rework"], changed.Smoke.Probes[0].Status[0] = false, "", 0, 0
	changed.TestFiles[0] = ""
	if got := c.For("other"); !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}

	want.Worktrees, want.Documents, want.Limits["green"] = new(false), []string{}, 0
	want.Checks.Lint, want.Checks.Test = "", "other"
	want.HomeCommits, want.Briefs = false, "prompts"
	if got := c.For("v1.2"); !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
	if got := c.Overridden(); !slices.Equal(got, []string{"v1.2"}) {
		t.Errorf("Overridden() = %q", got)
	}
}

func TestCommand(t *testing.T) {
	checks := parse(t, "[checks]\ne2e_setup = 'up'\ntest = ' '").For("").Checks
	for name, want := range map[string]string{"e2e_setup": "up", "test": "", "lint": "", "timeout": "", "other": ""} {
		if got := checks.Command(name); got != want {
			t.Errorf("Command(%q) = %q", name, got)
		}
	}
}

func TestEncodingsReadTheSame(t *testing.T) {
	text := everyKey + "remote = 'é'\n"
	windows := strings.ReplaceAll(text, "\n", "\r\n")
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(text)
	for i, form := range []string{windows, "\uFEFF" + windows, little, big} {
		if got := parse(t, form); !reflect.DeepEqual(got, parse(t, text)) {
			t.Errorf("form %d: got %+v", i, got)
		}
	}
}

func TestPlanPatterns(t *testing.T) {
	for written, want := range map[string]string{
		"./specs/*/tasks.md":    "specs/*/tasks.md",
		`.\specs\*\tasks.md`:    "specs/*/tasks.md",
		"specs/*/":              "specs/*/tasks.md",
		"specs/**":              "specs/**/tasks.md",
		"specs/v1.2":            "specs/v1.2/tasks.md",
		".":                     "tasks.md",
		"docs//old/../PLAN.MD":  "docs/PLAN.MD",
		"{a/plan.md,b/todo.md}": "{a/plan.md,b/todo.md}",
	} {
		if got := parse(t, "plans = ['"+written+"']").Plans; !slices.Equal(got, []string{want}) {
			t.Errorf("%s: got %q, want %q", written, got, want)
		}
	}
	if parse(t, "plans = []").Plans == nil {
		t.Error("an empty list reads as an absent one")
	}
}

// badFiles gives the start of each file's error, after "notch.toml:".
var badFiles = map[string]string{
	"\nworkfow = 'x'":                   "2: unknown key workfow; the nearest known key is workflow",
	"[checks]\nTest = 'x'":              "2: unknown key checks.Test; the nearest known key is test",
	"\n\n[check]\ntest = 'x'":           "3: unknown key check; the nearest known key is checks",
	"\nchecs.test = 'x'":                "2: unknown key checs; the nearest known key is checks",
	"[checks]\ntset = '''\na\nb'''":     "2: unknown key checks.tset",
	"[plan.a.checks]\n\nlnt = 'x'":      "3: unknown key plan.a.checks.lnt; the nearest known key is lint",
	"[smoke]\nprobes = [{ pth = '/' }]": "2: unknown key smoke.probes.pth; the nearest known key is path",
	"test = 'x'":                        "1: unknown key test: it belongs under [checks]",
	"[plan.a]\ntest = 'x'":              "2: unknown key plan.a.test: it belongs under [plan.a.checks]",
	"[checks]\nworktrees = false":       "2: unknown key checks.worktrees: it belongs above the first [table]",
	"[plan.a.checks]\nworktrees = false": "2: unknown key plan.a.checks.worktrees: " +
		"it belongs directly under [plan.a]",
	"[plan.a]\nplans = []":                   "2: unknown key plan.a.plans: it belongs above the first [table]",
	"[agents]\nworkflow = 'tdd'":             "2: unknown key agents.workflow: it belongs above the first [table]",
	"[limits]\nmax_in_flight = 2":            "2: unknown key limits.max_in_flight: it belongs above the first [table]",
	"[plan.v1.2]\nworktrees = false":         `1: unknown key plan.v1.2: a plan's name with a dot needs quotes`,
	"[plan.'specs/a']":                       `1: plan."specs/a" does not name a plan`,
	"plan = 'tasks.md'":                      "1: plan must be a table",
	"briefs = '../b'":                        "1: briefs has",
	"test_files = ['[a']":                    "1: test_files has the malformed pattern",
	"home_commits = 'yes'":                   "1: home_commits must be true or false",
	"checks = 'make'":                        "1: checks must be a table",
	"[[checks]]\ntest = 'x'":                 "1: checks must be a table",
	"workflow = 1":                           "1: workflow must be text",
	"worktrees = 'no'":                       "1: worktrees must be true or false",
	"plans = 'a.md'":                         "1: plans must be a list",
	"\nplans = [\n1,\n]":                     "2: plans must hold paths",
	"[checks]\ntest = ['go', 'test']":        "2: checks.test must be one shell command",
	"[checks]\ntimeout = 600":                "2: checks.timeout must be a time above zero with its unit",
	"[checks]\ntimeout = '600'":              "2: checks.timeout must be a time",
	"[checks]\ntimeout = '0s'":               "2: checks.timeout must be a time",
	"max_in_flight = -1":                     "1: max_in_flight must be a whole number, 0 or more",
	"[limits]\nrework = 1.5":                 "2: limits.rework must be a whole number",
	"[smoke]\nport = 70000":                  "2: smoke.port must be a whole number from 1 to 65535",
	"[smoke]\nprobes = [{ status = [200] }]": "2: smoke.probes needs a path",
	"[commit]\ntask = '{id}'":                `2: commit.task has the unknown placeholder "{id}"`,
	"[commit]\ntask = ''":                    "2: commit.task is empty",
	"plans = ['a/../../b']":                  `1: plans has "../b", which is not a path inside the repository`,
	"plans = ['C:\\b']":                      `1: plans has "C:/b", which is not a path inside`,
	"plans = ['a/[']":                        "1: plans has the malformed pattern",
	`plans = ["specs\tasks.md"]`:             "1: plans has a control character",
	"copy = ['/etc/hosts']":                  `1: copy has "/etc/hosts", which is not a path inside`,
	"documents = ['../x.md']": `1: documents has "../x.md", ` +
		`which is not a path inside the plan's folder`,
	"worktree_dir = ''":                    "1: worktree_dir has an empty path",
	"worktree_dir = 'a/..'":                "1: worktree_dir is the repository itself",
	"worktree_dir = './.git/trees'":        `1: worktree_dir has "./.git/trees", which is inside .git`,
	"worktree_dir = '~/trees'":             `1: worktree_dir has "~/trees", but ~ is not expanded`,
	"\n<<<<<<< HEAD\n=======\n>>>>>>> b":   "2: a merge conflict",
	"[checks]\ntest = go test\nlint = 'x'": "2: expected value",
	"[checks]\ntest = \"go\nlint = 'x'":    "2: strings cannot contain newlines",
	"[checks]\ntest =\nlint = 'x'":         "2: expected value",
	"[checks]\ntest = 'a'\ntest = 'b'\n#":  "3: Key 'checks.test' has already been defined",
	"# one\n# caf\xe9\n# three":            "2: invalid UTF-8",
	"\n\xe9":                               "2: invalid UTF-8",
}

func TestErrorsNameTheLineAndAFix(t *testing.T) {
	for text, want := range badFiles {
		_, err := Parse([]byte(text))
		if !isBadConfig(err) || !strings.HasPrefix(err.Error(), "notch.toml:"+want) {
			t.Errorf("%q:\n got %v\nwant notch.toml:%s", text, err, want)
		}
	}
}

func isBadConfig(err error) bool {
	e, ok := errors.AsType[*fault.Error](err)
	return ok && e.Exit == fault.ExitBadInput && e.Code == errcode.BadConfig && e.Fix != "" &&
		strings.HasPrefix(e.Message, "notch.toml:") && printable(e.Message+e.Fix) == e.Message+e.Fix
}

func FuzzParse(f *testing.F) {
	f.Add(everyKey)
	for text := range badFiles {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if c, err := Parse([]byte(text)); err != nil && !isBadConfig(err) || (c == nil) == (err == nil) {
			t.Fatalf("got %v, %v", c, err)
		}
	})
}
