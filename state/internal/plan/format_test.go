package plan_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/plan/lint"
)

const microTask = "### Task 1: A\n**Files:**\n- Create: 'a.go'\n- Test: by hand\n\n**Step 1: Write**\n" +
	"**Step 2: Verify**\nRun: 'make'\n"

func TestFormat(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{"", "", ""},
		{"'a.go'", "'src/'", "1:inexact_files"},
		{"'a.go'", "'src/*.go'", "1:inexact_files"},
		{"- Test: by hand", "- Modify: the router", "1:inexact_files"},
		{"- Test: by hand", "- Modify: none", ""},
		{"- Create: 'a.go'\n", "", "1:inexact_files"},
		{"\n- Create: 'a.go'\n- Test: by hand", " None", ""},
		{"**Step 1: Write**\n", "", "1:step_count"},
		{"'make'", "'make'\nStep 3: A\nStep 4: B\nStep 5: C", ""},
		{"'make'", "'make'\nStep 3: A\nStep 4: B\nStep 5: C\nStep 6: D", "1:step_count"},
		{"Run:", "Verify:", ""},
		{"'make'", "'git commit'", "1:no_verification"},
		{"'make'", "the tests", "1:no_verification 8:unread_run"},
		{"'make'", "the tests\n**Status:** done", ""},
	} {
		var found []string
		codes := []plan.Code{plan.CodeInexactFiles, plan.CodeStepCount, plan.CodeNoVerification, plan.CodeUnreadRun}
		for _, d := range lint.Check(parse(t, strings.Replace(microTask, c.old, c.new, 1)), codes) {
			found = append(found, fmt.Sprint(d.Line, ":", d.Code))
		}
		t.Run(c.new, func(t *testing.T) { equal(t, strings.Join(found, " "), c.want) })
	}
}

func TestFormatBindsAPlanWrittenForARequest(t *testing.T) {
	codes := []plan.Code{plan.CodeStepCount, plan.CodeNoTestFocus}
	for front, want := range map[string]string{
		"request: Add it":       "warning error [step_count]",
		"about:\n  request: no": "warning warning []",
	} {
		p := parse(t, "---\n"+front+"\n---\n### Task 1: A")
		found := lint.Check(p, codes)
		equal(t, fmt.Sprint(found[0].Severity, " ", found[1].Severity, " ", lint.ErrorCodes(p, codes)), want)
	}
}
