package submission

import (
	"fmt"
	"slices"
	"strings"

	"github.com/notch/notch/state/internal/artifact"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/grading"
	"github.com/notch/notch/state/internal/flow/workflow"
)

// Report reads the input of `report` at the task's stage, and returns the event that records it. Keys that the stage
// does not ask for are ignored: notch finds out for itself what changed and what passes.
func Report(task flow.Task, data []byte, flags ReviewFlags) (flow.Event, error) {
	e := flow.Event{Kind: flow.Reported}
	stage := task.At()
	o, err := document(data)
	if err == nil && stage.Result {
		var result Result
		result, flags.Set, err = readResult(task.ID, o, flags.Set)
		e.Summary = result.Findings
	}
	if err == nil && stage.Criteria {
		e.Criteria, err = criteria(o)
	}
	switch {
	case err != nil:
	case stage.Rubric != nil:
		e.Kind = flow.Reviewed
		e.Review = new(grading.Review)
		*e.Review, err = readReview(task.Rubric(), o, flags)
	default:
		e.Report, err = fieldAnswers(stage.Fields, o, flags.Set)
	}
	return e, err
}

func criteria(report object) ([]flow.Criterion, error) {
	list, err := report.list("criteria")
	if err != nil {
		return nil, err
	}
	var found []flow.Criterion
	for i, item := range list {
		o, err := objectOf(item, fmt.Sprintf("criteria[%d].", i))
		if err != nil {
			return nil, err
		}
		text, err := o.text("text")
		if err != nil {
			return nil, err
		}
		met := strings.ToLower(o.scalar("met"))
		if met != "true" && met != "false" {
			return nil, fmt.Errorf("%smet must be true or false", o.path)
		}
		found = append(found, flow.Criterion{Text: text, Met: met == "true"})
	}
	return found, nil
}

// fieldAnswers reads a stage's own fields. A flag adds to a list, or replaces a text.
func fieldAnswers(fields []workflow.Field, o object, set []string) (grading.Answers, error) {
	answers := grading.Answers{}
	names := []string{}
	lists := map[string]bool{}
	for _, field := range fields {
		names = append(names, field.Name)
		lists[field.Name] = field.List
		values, err := fieldValues(field, o)
		if err != nil {
			return nil, err
		}
		if len(values) > 0 {
			answers[field.Name] = values
		}
	}
	for _, flag := range set {
		name, value, err := setting(flag, names)
		if err != nil {
			return nil, err
		}
		if !lists[name] {
			answers[name] = nil
		}
		answers[name] = append(answers[name], value)
	}
	for _, field := range fields {
		given := fold(answers.Text(field.Name))
		if i := slices.IndexFunc(field.OneOf, func(word string) bool { return fold(word) == given }); i >= 0 {
			answers[field.Name] = field.OneOf[i : i+1]
		}
	}
	return answers, nil
}

// fieldValues reads one field of a report. A text is a list of one, and an empty text a list of none.
func fieldValues(field workflow.Field, o object) ([]string, error) {
	if field.List {
		return o.texts(field.Name)
	}
	text, err := o.text(field.Name)
	if text == "" {
		return nil, err
	}
	return []string{text}, nil
}

// Entry is what an agent adds to an implementation log. Files, statistics and the review come from git and the journal.
type Entry struct {
	Task, Summary string
	Artifacts     *artifact.Set
}

// LogShape is an example of what Log reads.
const LogShape = `{"summary": "…", "artifacts": ` + artifact.Example + `}`

// Log reads the entry of an implementation log.
func Log(data []byte) (Entry, error) {
	o, err := document(data)
	if err != nil {
		return Entry{}, err
	}
	var entry Entry
	entry.Summary, err = o.text("summary")
	if err != nil {
		return entry, err
	}
	entry.Task = strings.Trim(string(o.take("taskId")), `"`)
	entry.Artifacts, err = artifact.Parse(o.take("artifacts"))
	if err != nil {
		return entry, err
	}
	for _, derived := range []string{
		"specName", "projectPath", "filesModified", "filesCreated", "statistics",
		"reviewProcess", "observations", "auto_fixed",
	} {
		o.take(derived)
	}
	if len(o.fields) > 0 {
		return entry, fmt.Errorf("%q is not a key of a log, and would be lost", o.firstKey())
	}
	return entry, nil
}
