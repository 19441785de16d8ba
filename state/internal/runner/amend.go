package runner

import (
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/reply"
)

// PassOver turns a failed result into a pass, given an explanation of all its failures.
func (r *Result) PassOver(over *evidence.PassedOver) {
	r.Recorded.PassedOver = over
	r.Report = reply.CheckOf(r.Recorded)
}

// Refuse turns a result that looked like a pass into a failure.
func (r *Result) Refuse(flaw evidence.RunFlaw) {
	r.Recorded.Flaw = flaw
	r.Report = reply.CheckOf(r.Recorded)
	r.Report.Tail = r.Tail
}
