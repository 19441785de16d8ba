package view

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"strconv"
	"strings"

	"github.com/notch/notch/state"
	"github.com/notch/notch/state/query"
)

// JSON writes a result as one object.
func JSON(w io.Writer, result state.Result) { write(w, true, result) }

// ExportJSON is JSON for an export. It encodes one task at a time, since package json holds all of a value's text in
// memory, twice over, and that of 10,000 tasks is 20 MiB.
func ExportJSON(w io.Writer, x *query.ExportResult) {
	rest := *x
	rest.Tasks = []query.ExportedTask{}
	var outline bytes.Buffer
	JSON(&outline, &rest)
	// This cannot match inside a string, where the quotes would be escaped, and no earlier object has the field.
	const tasks = `"tasks":[`
	before, after, _ := bytes.Cut(outline.Bytes(), []byte(tasks+"]"))
	out := bufio.NewWriter(w)
	_, _ = out.Write(before)
	_, _ = out.WriteString(tasks)
	for i := range x.Tasks {
		var task bytes.Buffer
		if i > 0 {
			task.WriteByte(',')
		}
		_ = encode(&task, &x.Tasks[i])
		_, _ = out.Write(bytes.TrimSuffix(task.Bytes(), []byte("\n")))
	}
	_ = out.WriteByte(']')
	_, _ = out.Write(after)
	_ = out.Flush()
}

type failure struct {
	Error *state.Error `json:"error"`
	state.Reply
	state.ErrorDetails
}

// FailureJSON writes an error as one object.
func FailureJSON(w io.Writer, e *state.Error) {
	f := &failure{Error: e, ErrorDetails: e.Details, Reply: state.Reply{Notes: e.Details.Notes}}
	if strings.HasPrefix(e.Fix, "notch ") {
		f.Next = []string{e.Fix}
	}
	write(w, false, f)
}

// WatchJSON writes what `watch` saw as one object on one line.
func WatchJSON(w io.Writer, change query.WatchEvent) error {
	return object(w, change.Error == nil, change)
}

func write(w io.Writer, ok bool, result state.Result) {
	if reply := result.Common(); reply.Next == nil {
		reply.Next = []string{}
	}
	_ = object(w, ok, result)
}

// object puts the fields that every reply has in front of the value's own.
func object[T any](w io.Writer, ok bool, value T) error {
	body := bytes.NewBufferString(`{"schema":1,"ok":` + strconv.FormatBool(ok))
	brace := body.Len()
	if err := encode(body, value); err != nil {
		return err
	}
	body.Bytes()[brace] = ','
	_, err := body.WriteTo(w)
	return err
}

func encode[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// AssessedJSON writes the full report as one object, with "ok" false if it found a fault.
func AssessedJSON(w io.Writer, report state.Result, a *state.Assessment) {
	if a.Failure != nil && strings.HasPrefix(a.Failure.Fix, "notch ") {
		a.Next = []string{a.Failure.Fix}
	}
	write(w, a.Failure == nil, report)
}
