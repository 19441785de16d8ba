package runner

import (
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/reply"
)

// PassOver makes a pass of a result whose failures are all accounted for.
func (r *Result) PassOver(over *evidence.PassedOver) {
	r.Recorded.PassedOver = over
	r.Report = reply.CheckOf(r.Recorded)
}

// Refuse makes a failure of a result that looked like a pass.
func (r *Result) Refuse(flaw evidence.RunFlaw) {
	r.Recorded.Flaw = flaw
	r.Report = reply.CheckOf(r.Recorded)
	r.Report.Tail = r.Tail
}
