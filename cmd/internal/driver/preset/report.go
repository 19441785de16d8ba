package preset

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/internal/usage"
)

// Report is what a host's output says of one call.
type Report struct {
	Usage usage.Usage
	// Cumulative is true where Usage counts the earlier calls of a resumed conversation too.
	Cumulative bool
	// Conversation is the name by which the call can be resumed.
	Conversation string
	// Answer is the agent's last message, if that is a JSON object.
	Answer []byte
	// Denied holds the commands that the host did not let the agent run.
	Denied []string
	// Failure is the host's own account of why the call failed, or "".
	// Status is that of the request which failed, and Reset the end of a limit, where they are given apart from it.
	Failure string
	Status  int
	Reset   time.Time
	// Tail holds the last lines that follow the host's JSON, or of an output with none.
	Tail string
}

// reader takes one JSON object of a host's output at a time. It looks only at the host's own fields, so that nothing
// which a model or a test prints can pass for an error or a figure.
type reader func(*Report, gjson.Result)

// Read reads all that a call printed. The zero Preset finds only the tail.
func (p Preset) Read(output []byte) Report {
	var report Report
	if p.newReader != nil {
		read := p.newReader()
		output = eachObject(output, func(object gjson.Result) { read(&report, object) })
	}
	const mostBytes, mostLines = 2000, 5
	tail := strings.ToValidUTF8(string(output[max(len(output)-mostBytes, 0):]), "")
	report.Tail = strings.TrimSpace(prose.LastLines(strings.TrimSpace(tail), mostLines))
	if !report.Usage.Valid() {
		report.Usage = usage.Usage{}
	}
	return report
}

// eachObject visits each JSON object that begins a line, on one line or several, and returns what follows the last.
func eachObject(output []byte, visit func(gjson.Result)) (rest []byte) {
	rest = output
	for len(output) > 0 {
		if output[0] == '{' {
			object, length := leadingObject(output)
			output = output[length:]
			if object != nil {
				visit(gjson.ParseBytes(object))
				rest = output
			}
		}
		_, output, _ = bytes.Cut(output, []byte("\n"))
	}
	return rest
}

// leadingObject returns the object at the start of the text, or nil, and how much of the text need not be read again.
func leadingObject(text []byte) (object json.RawMessage, length int) {
	err := json.NewDecoder(bytes.NewReader(text)).Decode(&object)
	if syntax, broken := errors.AsType[*json.SyntaxError](err); broken {
		// The line with the fault may itself begin an object.
		return nil, max(bytes.LastIndexByte(text[:min(int(syntax.Offset), len(text))], '\n'), 0)
	}
	if err != nil {
		return nil, len(text)
	}
	return object, len(object)
}

// setAnswer keeps a message that is a JSON object.
func (r *Report) setAnswer(message string) {
	r.Answer = nil
	if gjson.Valid(message) && gjson.Parse(message).IsObject() {
		r.Answer = []byte(message)
	}
}

// tokens adds up those of the fields that are there. It is nil if none is.
func tokens(object gjson.Result, fields ...string) *int64 {
	var sum *int64
	for _, field := range fields {
		value := object.Get(field)
		if value.Type != gjson.Number {
			continue
		}
		if sum == nil {
			sum = new(int64)
		}
		*sum += value.Int()
	}
	return sum
}

func tokenUsage(object gjson.Result) usage.Usage {
	return usage.Usage{InputTokens: tokens(object, "input_tokens"), OutputTokens: tokens(object, "output_tokens")}
}

func dollars(value gjson.Result) *float64 {
	if value.Type != gjson.Number {
		return nil
	}
	return new(value.Float())
}
