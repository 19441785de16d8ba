package phrase

import (
	"cmp"
	"time"

	"github.com/notch/notch/cmd/internal/driver"
	"github.com/notch/notch/internal/prose"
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
		return RunPosition(e) + ": the " + e.Text + " ended after " + Join(", ", Duration(e.Took), Usage(e.Used))
	case driver.Landed:
		return RunPosition(e) + ": " + Join(": ", Join(", ", string(e.Kind), string(e.Proof)), prose.Clip(e.Text, 300))
	case driver.Paused:
		pause := e.Until.Sub(e.Time).Round(time.Second)
		return "paused for " + Duration(pause) + ", as the host says: " + prose.Clip(e.Text, 300)
	default:
		return RunPosition(e) + ": " + Join(": ", string(e.Kind), prose.Clip(e.Text, 300))
	}
}
