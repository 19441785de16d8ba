package submission

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/workflow"
)

// takers returns a task at each built-in stage that is handed JSON.
func takers(f *testing.F) []flow.Task {
	var tasks []flow.Task
	for _, name := range workflow.Builtins() {
		source, _ := workflow.Builtin(name)
		w, err := workflow.Parse(source)
		if err != nil {
			f.Fatal(err)
		}
		for _, stage := range w.Stages {
			if stage.Command == workflow.HandInReport || stage.Command == workflow.HandInReview {
				tasks = append(tasks, flow.Task{ID: "1", Workflow: w, Stage: stage.Name})
			}
		}
	}
	return tasks
}

func handIn(task flow.Task, text string) (flow.Event, error) {
	if task.At().Command == workflow.HandInReport {
		return Report(task, []byte(text), ReviewFlags{})
	}
	review, err := Review(task.Rubric(), []byte(text), ReviewFlags{})
	return flow.Event{Review: &review}, err
}

// What is taken is JSON, loses no finding, reads the same from Windows, and goes through a journal unchanged.
func FuzzHandIn(f *testing.F) {
	tasks := takers(f)
	fill := strings.NewReplacer("<0 to 100>", "80", "<0 to 10>", `"7"`, "<1 to 5>", "4")
	for i, task := range tasks {
		f.Add(uint8(i), fill.Replace(task.Shape()))
	}
	f.Add(uint8(0), LogShape)
	f.Fuzz(func(t *testing.T, nth uint8, text string) {
		task := tasks[int(nth)%len(tasks)]
		_, _ = Log([]byte(text))
		e, err := handIn(task, text)
		if !utf8.ValidString(text) || strings.HasPrefix(text, "\ufeff") {
			return
		}
		saved, savedErr := handIn(task, "\ufeff"+text+"\r\n")
		if (err == nil) != (savedErr == nil) || err == nil && !reflect.DeepEqual(saved, e) {
			t.Fatalf("it gives %+v, %v; and from Windows %+v, %v", e, err, saved, savedErr)
		}
		if err != nil {
			return
		}
		var members map[string]json.RawMessage
		if err := json.Unmarshal([]byte(text), &members); err != nil {
			t.Fatalf("it is taken, and is no object: %v", err)
		}
		if rubric := task.Rubric(); rubric != nil {
			var listed []json.RawMessage
			if json.Unmarshal(members[rubric.ListKey()], &listed) == nil && len(rubric.Grades) > 0 &&
				len(listed) != len(e.Review.Findings) {
				t.Fatalf("it lists %d findings, and %d are read", len(listed), len(e.Review.Findings))
			}
			_ = rubric.Valid(*e.Review)
		}
		var read flow.Event
		written, err := json.Marshal(e)
		if err != nil || json.Unmarshal(written, &read) != nil {
			t.Fatalf("%+v cannot be recorded: %v", e, err)
		}
		if again, _ := json.Marshal(read); string(again) != string(written) {
			t.Fatalf("%s is read back as %s", written, again)
		}
	})
}
