package plan_test

import (
	"fmt"
	"strings"
	"testing"
)

func runsOf(t *testing.T, body string) string {
	t.Helper()
	var lines []string
	for _, r := range parse(t, "### Task 1: A\n"+body).Task("1").Runs() {
		lines = append(lines, fmt.Sprintf("%d %s [%s] [%s]", r.Step, r.Kind, r.Command, r.Expected))
	}
	return strings.Join(lines, " | ")
}

func TestRuns(t *testing.T) {
	for body, want := range map[string]string{
		"- [ ] **Step 1: Red**\n\nRun: 'make'\nExpected: FAIL\n\n**Step 2: Green**\n" +
			"Run: 'make'": "1 check [make] [FAIL] | 2 check [make] []",
		"#### Step 3\n**Run:**\n'''bash\nmake\n'''\n\n**Expected output:** fine": "3 check [set -e\nmake] [fine]",
		"Run: 'make'\nExpected:\n'''text\none\ntwo\n'''":                         "0 check [make] [one\ntwo]",
		"Run: 'make'\nExpected:\n\nit builds":                                    "0 check [make] [it builds]",
		"Run: 'make'\nExpected:\n- one\n- two":                                   "0 check [make] [one\ntwo]",

		"Run: 'make'\nExpected: it builds\nand links\nThen rest.": "0 check [make] [it builds and links]",
		"Run: 'make'\nExpected: it builds\n  and links":           "0 check [make] [it builds and links]",
		"Run: 'make'\nExpected:\n**Step 2: Rest**":                "0 check [make] []",
		"Run: 'make' → Expected: PASS\n" +
			"Run: 'make all' (expect FAIL)": "0 check [make] [PASS] | 0 check [make all] [FAIL]",

		"Run: 'make'\nRun: 'make test'\nExpected: PASS": "0 check [make] [] | 0 check [make test] [PASS]",

		"Step 1: A\nRun: 'make'\nStep 2: B\nExpected: FAIL":            "1 check [make] []",
		"Step 1: A\nStep 2 explains why.\nRun: 'make'":                 "1 check [make] []",
		"Run: 'make'\nand by hand:\n'''sh\n./app\n'''\nExpected: FAIL": "0 check [make] []",
		"- [ ] Write it\n- [ ] Run: 'make'\n  Expected: PASS":          "2 check [make] [PASS]",
		"1. Write it\n   1. in full\n2. Run: 'make'":                   "2 check [make] []",
		"Run: the app and click Save\nExpected: a toast":               "0 prose [] [a toast]",
		"Run: rm -rf build":                                               "0 prose [] []",
		"Run:\n'''python\nprint(1)\n'''":                                  "0 prose [] []",
		"Run: 'git add . && git commit -m x'\nRun: git push":              "0 commit [] [] | 0 commit [] []",
		"Run:\n'''\nmake\ngit commit -am x\n'''":                          "0 commit [] []",
		"**Step 4: Commit** (optional)\nRun: 'git add a.go'":              "4 commit [] []",
		"Step 4: Commit\nRun: 'git add .'\n**Verification**\nRun: 'make'": "4 commit [] [] | 4 check [make] []",

		"Run:\n- 'make'\n- 'make test'\nExpected: PASS": "0 check [make] [] | 0 check [make test] [PASS]",

		"Run:\n1. 'a x'\n2. 'b y'\n\nExpected: FAIL": "0 check [a x] [FAIL] | 0 check [b y] [FAIL]",
		"Run:\n- 'a x'\n  - Expected: 'one'\n" +
			"- 'b y' → Expected: 'two'": "0 check [a x] [`one`] | 0 check [b y] [`two`]",

		"Run: 'a x' && test -e b":                  "0 check [a x && test -e b] []",
		"Run: 'a x' && mycheck":                    "0 check [a x] [] | 0 prose [] []",
		"Run:\n- make\n- look at it\n- 'git push'": "0 check [make] [] | 0 prose [] [] | 0 commit [] []",

		"Run: 'make' && 'make test'\n" +
			"Run: npm test (expect FAIL)": "0 check [make && make test] [] | 0 check [npm test] [FAIL]",
		"Run: 'make' or just 'npm test'":                              "0 check [make] []",
		"**Step 4: Test and commit**\nRun: 'make'":                    "4 check [make] []",
		"**Step 4: commit-msg hook**\nRun: 'make'":                    "4 check [make] []",
		"'''yaml\nrun: 'make'\n'''\n'''sh\nmake\n'''\nExpected: PASS": "",
	} {
		t.Run(body, func(t *testing.T) { equal(t, runsOf(t, body), want) })
	}
}

func TestSteps(t *testing.T) {
	p := parse(t,
		"### Task 1: A\n- [x] **Step 1: Write 'a'**\n- [ ] a criterion\n**Step 2a** - Check\n**Step 2b** - Again\n"+
			"'''\nStep 9: hidden\n'''\n### Step 3. Commit\n### Task 2: B\nprose")
	equal(t, fmt.Sprint(p.Task("1").Steps(), p.Task("2").Steps()), doc("[{1 Write 'a' 2} {2 Check 4} {3 Commit 9}] []"))
}

func TestUnplanned(t *testing.T) {
	const phase = "# Plan\n## Phase 1: Store\n### Criteria\n"
	for text, want := range map[string]bool{
		"":                        true,
		phase:                     true,
		phase + "- [ ] It stores": true,
		phase + "- [ ] AC-1a: Stores\n- [ ] AC-1b: Loads\n## Checklist\n- [ ] Approved": true,
		phase + "- [ ] AC-1: Stores\n- [ ] AC-2: Loads\n### Task 1: Store":              false,
		phase + "- [ ] 1. Store":              false,
		phase + "- [ ] Store\n  - File: a.go": false,
		"- [ ] Store":                         false,
	} {
		if got := parse(t, text).Unplanned(); got != want {
			t.Errorf("%q: got %t", text, got)
		}
	}
}

func TestCriteriaDoNotHideHeadingTasks(t *testing.T) {
	p := parse(t, "## Phase 1: Store\n- [ ] AC-1: Stores\n- [ ] AC-2: Loads\n### Task 1: Store\n- [ ] AC-3: Is quick")
	equal(t, fmt.Sprint(len(p.Tasks), len(p.Loose), len(p.Tasks[0].Boxes)), "1 2 1")
}
