package flow

import "github.com/notch/notch/state/internal/flow/evidence"

// revert resets the task to not started, since its code has been removed.
func (d *draft) revert(e Event) error {
	if d.task().InFlight() {
		return d.task().Claimed()
	}
	d.addDirection("Reverted: " + e.Reason)
	d.startOver()
	d.owedEarlier = evidence.TestList{}
	d.reenters = false
	d.unclaim()
	return nil
}
