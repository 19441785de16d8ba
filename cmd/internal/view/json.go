package view

import (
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
	encoder := json.NewEncoder(body)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	body.Bytes()[brace] = ','
	_, err := body.WriteTo(w)
	return err
}

// AssessedJSON writes a report as one object, which is whole also when it finds a fault.
func AssessedJSON(w io.Writer, report state.Result, a *state.Assessment) {
	if a.Failure != nil && strings.HasPrefix(a.Failure.Fix, "notch ") {
		a.Next = []string{a.Failure.Fix}
	}
	write(w, a.Failure == nil, report)
}
