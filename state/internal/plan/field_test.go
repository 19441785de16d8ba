package plan_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/plan/taskid"
)

func TestKeyForms(t *testing.T) {
	for _, line := range []string{
		"  - _Purpose: keep snake_case_", "  - Purpose: keep snake_case", "  - **Purpose**: keep snake_case",
		"  **Purpose:** keep snake_case", "  - *Purpose*: keep snake_case", `  - \_Purpose: keep snake_case\_`,
		"  - _PURPOSE: keep snake_case", "  - Purpose：keep snake_case", "  - _Purpose: keep\n    snake_case_",
		"_Purpose: keep snake_case_", "- Purpose: keep snake_case", "  - _Leverage: x_ _Purpose: keep snake_case_",
		"  - Purpose: keep snake_case <!-- why -->", "  - Purpose:\n    keep snake_case",
	} {
		t.Run(line, func(t *testing.T) {
			equal(t, parse(t, "- [ ] 1. A\n"+line+"\n  - other").Task("1").Purpose(), "keep snake_case")
		})
	}
}

func TestDetails(t *testing.T) {
	p := parse(t, `
- [ ] 1. A
  - _Leverage: 'lib/a_b.go', util (one, two)_
  - _Requirements: 1.1, 2.3_
  - _TestFocus: empty input_
  - _TDDSkip: true_
  - _PhaseReview: false_
  - _Prompt: Read the guide first: Role: Baker | Task: Mix 'a | b', then
    mark it [x].
    Run: 'rm -r dough'
    | Restrictions: no yeast | _Leverage: jar_ | Success: it rises_
  - Architecture: true

Purpose: of the section, not the task`)
	task := p.Task("1")
	equal(t, fmt.Sprintf("%q %q", task.Leverage(), task.Requirements()),
		`["lib/a_b.go" "util (one, two)"] ["1.1" "2.3"]`)
	equal(t, task.TestFocus()+task.Purpose(), "empty input")
	equal(t, fmt.Sprint(task.TDDSkip(), task.PhaseReview(), task.Architecture(), len(task.Runs())), "true false true 0")
	prompt := task.Prompt()
	prompt.Text = ""
	equal(t, prompt, plan.Prompt{
		Role: "Baker", Task: doc("Mix 'a | b', then\nmark it [x].\nRun: 'rm -r dough'"),
		Restrictions: "no yeast", Success: "it rises",
	})
}

func TestFiles(t *testing.T) {
	for value, want := range map[string]string{
		"File: a.go":                                         "a.go",
		"_Files: src/a_b.go, ./src/__init__.py_":             "src/a_b.go src/__init__.py",
		"File(s): 'a.go:10-20' (new, see 'b.go') and 'c/'":   "a.go c/",
		"Files: 'a.go' - replaces b.go, c.go":                "a.go",
		"Files: /app/(auth)/[id]/page.tsx (new); Makefile":   "app/(auth)/[id]/page.tsx Makefile",
		`Files: src\win\a.cs, src/**tests**/b.ts, x/{a,b}.c`: "src/win/a.cs src/__tests__/b.ts x/{a,b}.c",
		"Files: [a.go](../a.go), a.go, .gitignore":           "a.go .gitignore",
		"Files: a.go,\n    b.go":                             "a.go b.go",
		"Files:\n    - Create: 'a.go'\n    - Read: 'b.go'\n    - Verify: 'c.go'\n    - d.go\n  - e.go": "a.go d.go",
		"File: N/A (testing)":                           "",
		"Files: All guide, lab, and/or component files": "",
		"Files: Node.js modules, 'UserService', 'go test ./x.go', https://x.test/a.go, ../out.go, v1.2": "",
	} {
		t.Run(value, func(t *testing.T) {
			task := parse(t, "- [ ] 1. A\n  - "+value).Task("1")
			equal(t, strings.Join(task.Files, " "), want)
			equal(t, len(task.Verify), 0)
		})
	}
	p := parse(t, "### Task 1: A\n\n**Files:**\n\n- Modify: 'a.go'\n- Test: 'a_test.go'\n\n- [ ] Edit 'b.go'\n- c.go")
	equal(t, strings.Join(p.Task("1").Files, " "), "a.go a_test.go")
}

func TestDeclares(t *testing.T) {
	task := parse(t, "- [ ] 1. A\n  - Files: a.go, docs/, 'web/[id]/*.ts', 'lib/**/x.{c,h}'").Task("1")
	for path, want := range map[string]bool{
		"a.go": true, "a.gox": false, "docs/x/y.md": true, "docs2/y.md": false,
		"web/[id]/p.ts": true, "web/i/p.ts": false, "lib/a/b/x.h": true,
	} {
		t.Run(path, func(t *testing.T) { equal(t, task.Declares(path), want) })
	}
}

func TestVerify(t *testing.T) {
	for value, want := range map[string]string{
		"_Verify: 'go test ./a_b'_":                     "go test ./a_b",
		"**Verify**: 'make' passes, then 'other'":       "make",
		"Verify: ''echo 'date' _Run: x_ done''":         "echo 'date' _Run: x_ done",
		"Verify: './check.py'":                          "./check.py",
		"Verify: 'CI=1 npm test' is green":              "CI=1 npm test",
		"Verify: 'git log --grep commit'":               "git log --grep commit",
		"Verify:\n\n    '''sh\n    a\n      b\n    '''": "set -e\na\n  b",
		"Verify:\n'''console\n$ a\nok\n$ b\n'''":        "set -e\na\nb",
		"Verify: run 'make' and look":                   "",
		"Verify: 'config.json' exists":                  "",
		"Verify: 'src/a.test.ts'":                       "",
		"Verify: 'GET /users' returns 200":              "",
		"Verify: 'loadAll()' is called":                 "",
		"Verify: 'make && git -C x push'":               "",
		"Verify:\n'''\nmake\ngit commit -m x\n'''":      "",
		"Verify:\n'''json\n{}\n'''":                     "",
		"Verify: by eye\n'''\nmake\n'''":                "",
		"Verify:\n  see below\n'''\nmake\n'''":          "",
		"Verify:\n'''\nnever closed":                    "",
	} {
		t.Run(value, func(t *testing.T) {
			equal(t, strings.Join(parse(t, "- [ ] 1. A\n  - "+value).Task("1").Verify, "|"), doc(want))
		})
	}
}

func TestDependencyValues(t *testing.T) {
	const before = "## Phase 1\n- [ ] 1. A\n- [ ] 1.1 A\n- [ ] 1.2 A\n- [ ] 1.3 A\n## Phase 2\n- [ ] 2. A\n" +
		"- [ ] T-001 A\n- [ ] T-002 A\n- [ ] T-003 A\n- [ ] 9. Last\n  - "
	const unreadable, unknown = "12:unreadable_dependency", "12:unknown_dependency"
	for _, c := range []struct{ value, want, faults string }{
		{"_DependsOn: 1.1, 1.3_", "1.1 1.3", ""},
		{"DependsOn: [1.1, '1.3', 1.1]", "1.1 1.3", ""},
		{"**Depends on**: Task 1.1 and Task 2.", "1.1 2", ""},
		{"Dependencies: Tasks 1.1 & 2 complete", "1.1 2", ""},
		{"Dependencies: Task 1.1: the schema", "1.1", ""},
		{"DependsOn: 1.1 (not 1.2, 1.3), t001", "1.1 T-001", ""},
		{"DependsOn:\n    - 1.1\n    - Task 2 - its API", "1.1 2", ""},
		{"DependsOn: 1.1-1.3", "1.1 1.2 1.3", ""},
		{"DependsOn: 1.1 – 1.3", "1.1 1.2 1.3", ""},
		{"DependsOn: 1.1-2", "1.1 1.2", ""},
		{"DependsOn: Task 1 through Task 2", "1 2", ""},
		{"DependsOn: T-001-T-003", "T-001 T-002 T-003", ""},
		{"DependsOn: []", "", ""},
		{"DependsOn: None (runs beside 2)", "", ""},
		{"DependsOn: (none — like 2)", "", ""},
		{"DependsOn: N/A", "", ""},
		{"DependsOn: Phase 1 complete", "", ""},
		{"Depends on: **task one**", "", unreadable},
		{"DependsOn:", "", unreadable},
		{"DependsOn: (see the design)", "", unreadable},
		{"DependsOn: none except 2", "", unreadable},
		{"DependsOn: 1.3-1.1", "", unreadable},
		{"DependsOn: 2, all earlier work", "2", unreadable},
		{"Dependencies: React 18, S3, 3 servers", "", unreadable},
		{"DependsOn: 7", "7", unknown},
		{"DependsOn: X9", "X9", unknown},
		{"Dependencies: 1.1-1.7", "1.7", unknown},
	} {
		t.Run(c.value, func(t *testing.T) {
			p := parse(t, before+c.value)
			equal(t, fmt.Sprint(p.Task("9").DependsOn), "["+c.want+"]")
			equal(t, faults(p), c.faults)
		})
	}
}

// The short way for a list of numbers must give what the long way does, which a closing space forces.
func TestListsOfNumbersReadAlikeBothWays(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.StringMatching(`[0-9.]{1,5}(, ?[0-9.]{1,5}){0,3}`).Draw(t, "value")
		short, shortOK := new(taskid.Reader).Read(value)
		long, longOK := new(taskid.Reader).Read(value + " ")
		if !slices.Equal(short, long) || shortOK != longOK {
			t.Fatalf("%v, %v; the long way gives %v, %v", short, shortOK, long, longOK)
		}
	})
}

func TestVerifyForms(t *testing.T) {
	for value, want := range map[string]string{ // the commands, and after a "!" what is not run
		"Verify: sh has.sh one":                                     "sh has.sh one",
		"_Verify: npm test_":                                        "npm test",
		"**Verify:** run 'make test'":                               "make test",
		"Verify: **'make test'**":                                   "make test",
		"[ ] Verify: 'make test'":                                   "make test",
		"Verify: 'a' && 'b'":                                        "a && b",
		"Verify: 'a x' &&\n    'b y'":                               "a x && b y",
		"Verify: 'a x', 'b y', and then 'make'":                     "a x|b y|make",
		"Verify: 'npm test' passes and 'npm run lint' is clean":     "npm test|npm run lint",
		"Verify: './app' prints 'ok' and 'all done'":                "./app",
		"Verify: 'make' or 'npm test'":                              "make|!npm test",
		"Verify: 'make' and 'git push'":                             "make|!git push",
		"Verify: 'cd web', then 'npm test'":                         "cd web && npm test",
		"Verify:\n    - 'a x'\n    - npm test\n  - File: a.go":      "a x|npm test",
		"Verify:\n\n    1. 'make' → ok\n\n    2. Run 'make test'":   "make|make test",
		"Verify:\n    - [ ] 'make' passes\n  - 'npm test'":          "make",
		"Verify:\n    - **Unit:** 'go test ./a'\n    - Run: 'b y'":  "go test ./a|b y",
		"Verify:\n    - Web:\n      - 'cd web'\n      - 'npm test'": "cd web && npm test",
		"Verify:\n    - 'make'\n      - Expected: ok\n    - 'b y'":  "make|b y",
		"Verify:\n    'make'\n    'make test'":                      "make|make test",
		"Verify: 'make'\n    - 'make test'\n    - quickly":          "make|make test|!quickly",
		"Verify: with these:\n'''sh\na\n'''\n'''sh\nb\n'''":         "set -e\na|set -e\nb",
		"Verify:\n    - 'npm run dev'\n    - open it":               "!'npm run dev'|!open it",
		"Verify:\n    - 'users' table exists\n    - 'make' fails":   "!'users' table exists|!'make' fails",
		"Verify: 'users' table exists":                              "!'users' table exists",
		"Verify: 'users' and 'orders' exist":                        "!'users' and 'orders' exist",
		"Verify: 'load()', 'save()'":                                "!'load()', 'save()'",
		"Verify: make sure it works":                                "!make sure it works",
		"Verify:":                                                   "!",

		"Verify: 'a x' && test -e b":                  "a x && test -e b",
		"Verify: 'a x' && test -e b && 'c y'":         "a x && test -e b && c y",
		"Verify: 'a x' | grep -q b":                   "a x | grep -q b",
		"Verify: 'a x' && mycheck":                    "a x|!&& mycheck",
		"Verify: 'a x'; make test":                    "a x|make test",
		"Verify: 'a x' passes and npm test passes":    "a x|npm test",
		"Verify: 'a x' and the logo is right":         "a x|!the logo is right",
		"Verify: 'a x' lists pytest, mypy":            "a x",
		"Verify:\n  - 'a x'\n  - look\n  - _Size: 2_": "a x|!look",
		"Verify:\n  - File: a.go\n  - 'a x'":          "!",
		"Verify: 'a x'\n  - Write 'b y'":              "a x",
		"Verify: 'a x'\n    - the logo is right":      "a x|!the logo is right",
		"Verify: 'a x'\n    - 'mycheck'":              "a x|!'mycheck'",
		"Verify: 'a x' passes with\n    no warning":   "a x",
		"Verify: 'a x'\n    '''sh\n    b\n    '''":    "a x|!b",
		"Verify:\n    - 'a x'\n      - quickly":       "a x|!quickly",
		"Verify: 'a x'\n  - [ ] 1.1 B":                "!'a x'",
	} {
		t.Run(value, func(t *testing.T) {
			task := parse(t, "- [ ] 1. A\n  - "+value).Task("1")
			got := task.Verify
			for _, n := range task.NotRun {
				got = append(got, "!"+n.Text)
			}
			equal(t, strings.Join(got, "|"), doc(want))
		})
	}
}
