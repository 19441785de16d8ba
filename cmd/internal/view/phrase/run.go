package phrase

import (
	"cmp"

	"github.com/notch/notch/cmd/internal/driver"
)

// RunPosition says where in a run an event took place.
func RunPosition(e driver.Event) string {
	return Join(" ", cmp.Or(string(e.Task), "plan"), string(e.Stage), e.Expert)
}

// Step says what happened in a run.
func Step(e driver.Event) string {
	switch e.Kind {
	case driver.Called:
		return RunPosition(e) + ": the " + e.Text + " is at work"
	case driver.Returned:
		return RunPosition(e) + ": the " + e.Text + " ended after " + Duration(e.Took)
	default:
		return RunPosition(e) + ": " + Join(": ", string(e.Kind), Clip(e.Text, 300))
	}
}
