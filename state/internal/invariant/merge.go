package invariant

import (
	"bytes"
	"slices"

	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/plan"
)

// JudgeCommit is Judge for a commit with any number of parents. It takes the change from each parent, in order. A merge
// is blamed only for violations relative to every parent, and for records that it loses from any.
func JudgeCommit(location plan.Location, changes []Change) ([]Violation, error) {
	violations, err := judgeChange(location, changes[0], len(changes) > 1)
	if err != nil {
		return nil, err
	}
	for _, change := range changes[1:] {
		// A parent that lacks the plan vouches for none of it.
		if _, err := change.Before(location.File); err != nil {
			continue
		}
		there, err := judgeChange(location, change, true)
		if err != nil {
			return nil, err
		}
		// A record that either side had and the merge loses is lost, whatever the other side had.
		violations = slices.DeleteFunc(violations, func(v Violation) bool {
			lost := v.Code == errcode.RecordRewritten || v.Code == errcode.TaskInFlightRemoved
			return !lost && !slices.Contains(there, v)
		})
		for _, v := range there {
			if v.Code != errcode.RecordRewritten || !loses(location, change, v.File) {
				continue
			}
			sameRecord := func(known Violation) bool { return known.Code == v.Code && known.File == v.File }
			if slices.ContainsFunc(violations, sameRecord) {
				continue
			}
			v.Message = "journals, discoveries, logs and reviews only grow, " +
				"and this merge loses what the other side added"
			v.Fix = restoreFrom("MERGE_HEAD", v.File)
			if v.File == location.Discoveries() {
				v.Fix = "keep the lines of both sides in " + shell.Quote(v.File) + ", and stage it again"
			}
			violations = append(violations, v)
		}
	}
	return violations, nil
}

// loses reports whether a merge that does not keep the other side's version of a record drops
// what that side added. Of two journals that have gone different ways, one must give way.
func loses(location plan.Location, change Change, file string) bool {
	theirs, _ := change.Before(file)
	if change.Fork != nil {
		if old, err := change.Fork(file); err == nil && bytes.Equal(old, theirs) {
			return false
		}
	}
	merged, err := change.After(file)
	return err != nil || file == location.Discoveries() || bytes.HasPrefix(normalize(theirs), normalize(merged))
}
