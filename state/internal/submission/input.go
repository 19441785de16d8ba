package submission

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/artifact"
)

// Input is the JSON that an agent hands in.
type Input struct {
	// JSON is nil when only flags are given.
	JSON []byte
	// File is where it was read from, for messages.
	File string
}

// Summary returns what an agent says of its work, at a stage that asks for no report. Other keys are ignored.
func (i Input) Summary() (string, error) {
	o, err := document(i.JSON)
	if err != nil {
		return "", err
	}
	return o.text("summary")
}

// Artifacts returns an input that has only this one's "artifacts" key. It is empty if there are no artifacts.
func (i Input) Artifacts() Input {
	o, _ := document(i.JSON)
	raw := o.take("artifacts")
	if set, err := artifact.Parse(raw); err == nil && set.Empty() {
		return Input{}
	}
	return Input{JSON: fmt.Appendf(nil, `{"artifacts": %s}`, raw), File: i.File}
}

// Digest identifies the input together with the flags that came with it.
func (i Input) Digest(flags ...[]string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q", i.JSON, flags))
	return hex.EncodeToString(sum[:6])
}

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
