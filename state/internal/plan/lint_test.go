package plan_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/plan/lint"
)

func TestLint(t *testing.T) {
	const whole = "=  - _Prompt: Role: r | Task: t | Restrictions: x | Success: s_"
	for _, c := range []struct {
		code       plan.Code
		plan, want string
	}{
		{plan.CodeIncompletePrompt, "1; 1.1; x1.2; 2; " + whole, "2:1.1"},
		{plan.CodeNoTestFocus, "1; 2 review; 3; =  - TDDSkip: true; 4; =  - TestFocus: edges; x5", "1:1"},
		{plan.CodeNoPhaseReview, "#1; x1; #2; x2; 3; 4; #3; 5; x6 review; #4; *7", "5:2"},
		{plan.CodeNoPhaseReview, "1; 2", "1:"},
		{plan.CodeTestsOnly, "1 @a_test.go @tests/b/; 2 @a_test.go @a.go; x3 @a_test.go; 4 @api.spec.yaml", "1:1"},
		{plan.CodeTestsOnly,
			"1 @a_test.go; =  - TDDSkip: true; =- [ ] 2. Add tests; =  - File: a.rs; =- [ ] 3. Add tests", "6:3"},
		{plan.CodeDependsOnReview, "#1; 1; 2 review; #2; x3 @a.go <1,2; 4 <1-2; 4.1", "8:3 -> 2 10:4 -> 2"},
		{plan.CodeDependsOnReview, "#1; 1; 1.1; 1.2 review; #2; 2 <1; 3; =  - DependsOn: Phase 1", ""},
		{plan.CodeCycle, "1 <1", ""},
	} {
		t.Run(string(c.code), func(t *testing.T) {
			var got []string
			for _, d := range lint.Check(parse(t, tasks(c.plan)), []plan.Code{c.code, c.code}) {
				got = append(got, fmt.Sprintf("%d:%s", d.Line, d.Subject))
				equal(t, d.Code, c.code)
				equal(t, d.Severity == plan.SeverityError, c.code == plan.CodeDependsOnReview)
			}
			equal(t, strings.Join(got, " "), c.want)
		})
	}
}

func TestLintIsInLineOrderAndNamesMissingParts(t *testing.T) {
	p := parse(t, tasks("1; =  - Prompt: Task: t | Success: s; 2"))
	var got []string
	found := lint.Check(p, []plan.Code{plan.CodeIncompletePrompt, plan.CodeNoTestFocus, plan.CodeNoPhaseReview,
		plan.CodeTestsOnly,
		plan.CodeDependsOnReview})
	for _, d := range found {
		got = append(got, fmt.Sprintf("%d:%s", d.Line, d.Code))
	}
	equal(t, strings.Join(got, " "),
		"1:incomplete_prompt 1:no_test_focus 1:no_phase_review 3:incomplete_prompt 3:no_test_focus")
	equal(t, found[0].Message, `task 1 has a prompt without Role, Restrictions: add "| Role: … | Restrictions: …"`)
	equal(t, faults(p), "")
}
