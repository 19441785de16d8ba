package flow

// signOff finishes a task on a person's word, at any stage. Its earlier evidence is discarded.
func (d *draft) signOff(e Event, definitions Definitions) error {
	if e.Reason == "" || e.Text == nil || e.Code == nil || e.Landing == nil || !e.Landing.log().named() {
		return errIncomplete
	}
	d.escalation = nil
	if err := d.claim(e, definitions); err != nil {
		return err
	}
	d.startOver()
	d.unclaim()
	d.Rules = e.Version
	d.Status = Done
	d.Landed = &e
	d.Summary = e.Reason
	d.SentBackBy = ""
	return nil
}

// SignedOff reports whether a person has finished the task, with no check and no code.
func (t Task) SignedOff() bool { return t.Landed != nil && t.Landed.Kind == SignedOff }
