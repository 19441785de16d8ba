package flow

// Home is the branch on which a task is to land from now on.
type Home struct {
	Branch string `json:"branch"`
	// Base is the commit that the task's change is made on.
	Base Hash `json:"base"`
}

// move changes the task's home branch. The evidence is kept: it is tied to a tree, and the landing rechecks any other.
func (d *draft) move(e Event) error {
	if err := d.task().requireInFlight(); err != nil {
		return err
	}
	if e.Home == nil || e.Home.Base == "" || e.Home.Branch == "" || !isBranchName(e.Home.Branch) {
		return errIncomplete
	}
	d.Claim.Home, d.Claim.Base = e.Home.Branch, e.Home.Base
	return nil
}
