package submission

import (
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/grading"
	"github.com/notch/notch/state/internal/flow/workflow"
)

func stage(t *testing.T, name workflow.StageName) *workflow.Stage { return taskAt(t, "tdd", name).At() }

func taskAt(t *testing.T, builtin string, name workflow.StageName) flow.Task {
	source, _ := workflow.Builtin(builtin)
	w, err := workflow.Parse(source)
	if err != nil {
		t.Fatal(err)
	}
	return flow.Task{ID: "T-1", Workflow: w, Stage: name}
}

func TestReviewAsPeopleWriteIt(t *testing.T) {
	const clean = "{\n\"observations\": {\"spec_compliance\": \"met\"},\n" +
		"\"findings\": [{\"category\": \"B\", \"file\": \"a.go\", \"line\": 3, \"issue\": \"i\", \"expected\": \"e\"}]}"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	want := grading.Review{
		Observations: map[string]string{"spec_compliance": "met"},
		Findings:     []grading.Finding{{Grade: "B", File: "a.go", Line: 3, Issue: "i", Advice: "e"}},
	}
	rubric := stage(t, "review").Rubric
	for name, text := range map[string]string{
		"clean":          clean,
		"a BOM and CRLF": "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16":         utf16,
		"other spellings": strings.NewReplacer("spec_compliance", "specCompliance", "findings", "Findings").
			Replace(clean),
		"a labelled grade":    strings.Replace(clean, `"B"`, `"b:Design"`, 1),
		"a line as a string":  strings.Replace(clean, "3", `"3-7"`, 1),
		"a line with a point": strings.Replace(clean, "3", "3.0", 1),
		"a line in the file":  strings.Replace(clean, `"a.go", "line": 3`, `"a.go:3"`, 1),
		"null for nothing":    strings.Replace(clean, "{", `{"auto_fixed": null, "review_action": null,`, 1),
	} {
		if got, err := Review(rubric, []byte(text), ReviewFlags{}); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
	flags := ReviewFlags{Set: []string{"spec-compliance=met"}, Findings: []string{"B | a.go:3 | i | e"}}
	if got, err := Review(rubric, nil, flags); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("flags: got %+v, %v", got, err)
	}
}

func TestReviewNamesWhatItCannotRead(t *testing.T) {
	rubric := stage(t, "review").Rubric
	for text, want := range map[string]string{
		"":                                       "empty",
		"```json\n{}\n```":                       "Markdown fence",
		"{\n\"a\": 1,\n}":                        "line 3",
		"[]":                                     "must be a JSON object",
		`{"issues": [{"category": "B"}]}`:        `findings is missing, and "issues"`,
		`{"findings": [], "Findings": []}`:       "given twice",
		`{"findings": [], "issues": [{"a": 1}]}`: "would go unread",
		`{"findings": "none"}`:                   "findings must be a list",
		`{"findings": [{"line": "top"}]}`:        "findings[0].line",
		`{"observations": {"style": ["fine"]}}`:  "observations.style must be a string",
	} {
		if _, err := Review(rubric, []byte(text), ReviewFlags{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want an error with %q", text, err, want)
		}
	}
}

func TestGradeThatContradictsItselfIsNotGuessed(t *testing.T) {
	review, err := Review(stage(t, "review").Rubric, nil, ReviewFlags{Findings: []string{"A:security||leak"}})
	if err != nil || review.Findings[0].Grade != "A:security" {
		t.Errorf("got %+v, %v", review.Findings, err)
	}
}

func TestReportJoinsJSONAndFlags(t *testing.T) {
	got, err := Report(taskAt(t, "tdd", "test-quality"),
		[]byte(`{"ut_action": "Verified sufficient", "added_tests": ["A", ""], "changed_files": 1}`),
		ReviewFlags{Set: []string{"added_tests=B", "coverage_summary=a=b"}})
	want := grading.Answers{"ut_action": {"verified_sufficient"}, "added_tests": {"A", "B"}, "coverage_summary": {"a=b"}}
	if err != nil || !reflect.DeepEqual(got.Report, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestLogLosesNoKeySilently(t *testing.T) {
	if entry, err := Log([]byte(`{"taskId": 1.2, "summary": "s", "statistics": {"linesAdded": 9}}`)); err != nil ||
		entry.Task != "1.2" || entry.Summary != "s" {
		t.Errorf("got %+v, %v", entry, err)
	}
	if _, err := Log([]byte(`{"summary": "s", "artefacts": {}}`)); err == nil ||
		!strings.Contains(err.Error(), "artefacts") {
		t.Errorf("got %v", err)
	}
}
