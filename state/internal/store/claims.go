package store

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/claims"
	"github.com/notch/notch/state/internal/plan"
)

// Shared reports whether the plan's tasks are claimed through a remote.
func (s *Snapshot) Shared() bool { return s.Settings.Remote != "" && s.Repo.InGit }

// Link returns the connection to the remote that holds the claims.
func (s *Snapshot) Link() *claims.Link { return claims.NewLink(s.Repo, s.Settings) }

// ClaimRef returns the ref on the remote that holds a task's claim.
func (s *Snapshot) ClaimRef(id plan.ID) string {
	return s.claimFolder() + string(id)
}

// claimFolder returns the prefix of the plan's claim refs. It uses the plan's name, unless claims still exist under the
// name by which older versions stored it.
func (s *Snapshot) claimFolder() string {
	folder := func(name string) string { return s.Settings.ClaimPrefix + "/" + git.RefName(name) + "/" }
	if s.StoredName() == s.Name {
		return folder(s.Slug())
	}
	for _, held := range s.Claims.Held {
		return path.Dir(held.Ref) + "/"
	}
	for ref := range s.Claims.Seen {
		if strings.HasPrefix(ref, folder(s.Local.Key)) ||
			len(s.Governed) == 1 && strings.HasPrefix(ref, folder(s.StoredName())) {
			return path.Dir(ref) + "/"
		}
	}
	return folder(s.Slug())
}

func (s *Snapshot) readClaims() claims.Book {
	if !s.Shared() {
		return claims.Book{}
	}
	book := claims.Book{Held: map[plan.ID]*claims.Held{}, Seen: s.Link().LastSeen()}
	for _, held := range claims.ReadHeld(s.Repo, s.Local.Key) {
		book.Held[held.Task] = held
	}
	return book
}

// HoldsClaim reports whether this clone may add to the task's journal.
// A task that it started before the plan was shared needs no claim.
func (s *Snapshot) HoldsClaim(id plan.ID) bool {
	held := s.Claims.Held[id]
	if held != nil || !s.Shared() {
		return held == nil || held.Hold == claims.Sure
	}
	return s.Replayed[id].InFlight() && s.Local.Tasks[id].HomeBranch != ""
}

// addSeenClaims adds to ClaimedElsewhere the open tasks that the last fetch found claimed.
func (s *Snapshot) addSeenClaims() {
	if len(s.Claims.Seen) == 0 {
		return
	}
	prefix := s.ClaimRef("")
	for _, task := range s.Plan.Tasks {
		_, claimed := s.Claims.Seen[prefix+string(task.ID)]
		if claimed && task.Mark != plan.Done && !task.Blocked && !slices.Contains(s.UnderWay(), task.ID) {
			s.ClaimedElsewhere = append(s.ClaimedElsewhere, task.ID)
		}
	}
}

// UnderWay returns the tasks that somebody is working on, here or in another clone.
func (s *Snapshot) UnderWay() []plan.ID {
	return slices.Concat(s.InProgress, s.Landing, s.ClaimedElsewhere)
}

// HolderElsewhere names whoever holds the task in another clone.
func (s *Snapshot) HolderElsewhere(id plan.ID) string {
	return cmp.Or(s.Claims.Seen[s.ClaimRef(id)].Holder, s.Replayed[id].Holder, "somebody")
}

// RefuseClaimedElsewhere is the refusal of a task that another clone holds.
func (s *Snapshot) RefuseClaimedElsewhere(id plan.ID) error {
	holder := s.HolderElsewhere(id)
	if held := s.Claims.Held[id]; held != nil && held.Hold == claims.Lost {
		return fault.Busy(errcode.ClaimLost, "task %s was taken over by %s, so this clone cannot land it. "+
			"Its work here is kept", id, holder).WithFix("notch sync --yield %s", id)
	}
	takeOver := s.Runnable("notch start " + string(id) + " --take-over --reason REASON")
	if s.Claims.Seen[s.ClaimRef(id)].AwaitsMerge() {
		return fault.Busy(errcode.Claimed, "task %s was done by %s on another branch, which has yet to be merged. "+
			"If that branch is given up, a person can run: %s", id, holder, takeOver).WithFix("notch next")
	}
	return fault.Busy(errcode.Claimed, "task %s is claimed by %s, in another clone. "+
		"If that machine is gone, a person can run: %s", id, holder, takeOver).WithFix("notch next")
}

// OwesSync reports whether this clone still holds the claim of a task that it is no longer working on.
func (s *Snapshot) OwesSync() bool {
	for id, held := range s.Claims.Held {
		if held.Hold != claims.Lost && !slices.Contains(s.InProgress, id) && !slices.Contains(s.Landing, id) {
			return true
		}
	}
	return false
}

// ClaimNeeded stops a decision that would add to the journal of a task which this clone does not hold.
type ClaimNeeded struct{ Task plan.ID }

func (e ClaimNeeded) Error() string { return "task " + string(e.Task) + " needs its claim" }

// RequireClaim returns ClaimNeeded unless this clone may add to the task's journal.
func (s *Snapshot) RequireClaim(id plan.ID) error {
	if s.HoldsClaim(id) {
		return nil
	}
	return ClaimNeeded{id}
}
