package flow

import "github.com/notch/notch/state/internal/flow/evidence"

// revert leaves the task as one that has yet to be started, since none of its work is left to go on from.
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
