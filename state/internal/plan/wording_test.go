package plan_test

import (
	"strings"
	"testing"

	"github.com/notch/notch/state/internal/plan"
)

const worded = `- [ ] 1. First
- [ ] 2. Parse *dates* in a_b (depends on T001)
  - Read ¬*.go¬ as task 1 does, see https://example.com/a
  - _Requirements: 1_ _DependsOn: 1_
  - Depends on:
    - 1
  - [ ] it is fast

  | a | b |
  |---|---|

  ¬¬¬js
  const a = 'x'
  ¬¬¬
`

func lastDigest(t *testing.T, text string) string {
	t.Helper()
	p, err := plan.Parse([]byte(strings.ReplaceAll(text, "¬", "`")))
	if err != nil {
		t.Fatal(err)
	}
	return p.Tasks[len(p.Tasks)-1].Digest()
}

func TestDigestFollowsTheWordsAlone(t *testing.T) {
	for name, c := range map[string]struct {
		edits []string
		same  bool
	}{
		"a renumbering": {[]string{
			"] 1.", "] 7.", "] 2.", "] 8.", "On: 1", "On: 7", "- 1\n", "- 7\n", "task 1", "task 7", "T001", "T007",
		}, true},
		"marks":       {[]string{"[ ]", "[x]"}, true},
		"a block":     {[]string{"T001)", "T001) <!-- BLOCKED: why -->"}, true},
		"tags":        {[]string{"[ ] 2.", "[ ]* 2. [P]"}, true},
		"line ends":   {[]string{"\n", "\r\n"}, true},
		"spacing":     {[]string{"\n  ", "\n    ", "Parse ", "Parse   "}, true},
		"wrapping":    {[]string{"as task 1", "as task\n    1"}, true},
		"bullets":     {[]string{"- ", "* "}, true},
		"emphasis":    {[]string{"*dates*", "_dates_", "a_b", `a\_b`, "_Requirements: 1_", "*Requirements: 1*"}, true},
		"a table":     {[]string{"|---|---|", "| :--- | ----- |"}, true},
		"an autolink": {[]string{"https://example.com/a", "<https://example.com/a>"}, true},
		"code style":  {[]string{"'x'", `"x";`, "¬¬¬", "~~~"}, true},

		"the title":      {[]string{"Parse", "Print"}, false},
		"a line":         {[]string{"does,", "never does,"}, false},
		"a code span":    {[]string{"*.go", ".go"}, false},
		"a requirement":  {[]string{"Requirements: 1", "Requirements: 2"}, false},
		"a criterion":    {[]string{"fast", "slow"}, false},
		"fenced code":    {[]string{"'x'", "'y'"}, false},
		"one more line":  {[]string{"  - [ ] it", "  - Verify: ¬true¬\n  - [ ] it"}, false},
		"after its list": {[]string{"    - 1\n", "    - 1\n  - Also times\n"}, false},
	} {
		edited := strings.NewReplacer(c.edits...).Replace(worded)
		if edited == worded {
			t.Errorf("%s: nothing was edited", name)
		}
		if same := lastDigest(t, edited) == lastDigest(t, worded); same != c.same {
			t.Errorf("%s: the same digest is %v, want %v", name, same, c.same)
		}
	}
}

func TestDigestIgnoresAHeadingTasksProgress(t *testing.T) {
	const text = "### Task 1: Parse\n\nRead it.\n\n- [ ] Write the test\n"
	p, _ := plan.Parse([]byte(text))
	for _, edited := range [][]byte{p.SetMark("1", plan.InProgress), p.SetMark("1", plan.Done), p.Block("1", "why")} {
		if lastDigest(t, string(edited)) != lastDigest(t, text) {
			t.Errorf("the digest differs for %q", edited)
		}
	}
}

// Journals hold digests, so one that changes would turn their ticks stale.
func TestDigestIsStable(t *testing.T) {
	if got, want := lastDigest(t, worded), "10884b82e53de205da14"; got != want {
		t.Errorf("the digest is %s, want %s", got, want)
	}
}
