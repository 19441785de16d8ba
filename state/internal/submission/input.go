package submission

import (
	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/state/errcode"
)

// Input is the JSON that an agent hands in.
type Input struct {
	// JSON is nil when only flags are given.
	JSON []byte
	// File is where it was read from, for messages.
	File string
}

// Summary returns what an agent says of its work, at a stage that asks for no report. Other keys are ignored.
func (i Input) Summary() (string, error) { return Summary(i.JSON) }

// BadShape refuses input that cannot be read, and shows the shape that the command wants.
func BadShape(err error, input Input, shape, command string) error {
	source := ""
	if input.File != "" {
		source = input.File + ": "
	}
	return fault.BadInput(errcode.BadReport,
		"%s%v. Nothing is recorded, and no attempt is spent. The shape is:\n%s", source, err, shape).
		WithFix("%s", command)
}
