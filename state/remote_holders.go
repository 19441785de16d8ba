package state

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
)

// claimBook is what a clone knows, offline, of who holds a shared plan's tasks.
type claimBook struct {
	held map[plan.ID]*heldClaim
	seen map[string]seenClaim
}

func (l *ledger) shared() bool { return l.settings.Remote != "" && l.repo.inGit }

func (l *ledger) link() *link { return l.repo.link(l.settings) }

func (l *ledger) claimRef(id plan.ID) string {
	return l.settings.ClaimPrefix + "/" + git.RefName(l.slug()) + "/" + string(id)
}

func (l *ledger) readClaims() claimBook {
	if !l.shared() {
		return claimBook{}
	}
	book := claimBook{held: map[plan.ID]*heldClaim{}, seen: l.link().seen()}
	for _, held := range l.repo.heldClaims(l.key()) {
		book.held[held.Task] = held
	}
	return book
}

// holds reports whether this clone may add to the task's journal. One that it started before the plan was shared needs no claim.
func (l *ledger) holds(id plan.ID) bool {
	if held := l.claims.held[id]; held != nil || !l.shared() {
		return held == nil || held.Hold == sure
	}
	return l.replayed[id].InFlight() && l.sites[id].HomeBranch != ""
}

// addSeenClaims counts as abroad the open tasks that the last fetch found claimed.
func (l *ledger) addSeenClaims() {
	if len(l.claims.seen) == 0 {
		return
	}
	prefix := l.claimRef("")
	for _, task := range l.plan.Tasks {
		if _, claimed := l.claims.seen[prefix+string(task.ID)]; claimed && task.Mark != plan.Done && !task.Blocked && !slices.Contains(l.underWay(), task.ID) {
			l.abroad = append(l.abroad, task.ID)
		}
	}
}

// withFreshClaims returns the plan with the remote's claims as they are now. Offline it says that they may be old.
func (l *ledger) withFreshClaims(ctx context.Context) (*ledger, error) {
	if !l.shared() {
		return l, nil
	}
	head, err := l.repo.homeHead()
	if err != nil {
		return nil, err
	}
	_, err = l.link().refresh(ctx, head.Branch)
	if err != nil && explain(err).Code == git.Unreachable {
		l.note("%s cannot be reached, so other clones may hold tasks that this one does not know of.",
			l.settings.Remote)
		return l, nil
	}
	if err != nil {
		return nil, err
	}
	return l.reload()
}

// heldAbroad names each task that another clone holds, with its holder.
// That includes one which is done, blocked or missing in this clone's plan.
func (l *ledger) heldAbroad() []string {
	ids := slices.Clone(l.abroad)
	for _, ref := range slices.Sorted(maps.Keys(l.claims.seen)) {
		name, inPlan := strings.CutPrefix(ref, l.claimRef(""))
		if id := plan.ID(name); inPlan && id.Valid() && !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	held := make([]string, len(ids))
	for i, id := range ids {
		held[i] = fmt.Sprintf("%s (%s, in another clone)", id, l.holderAbroad(id))
	}
	return held
}

// underWay returns the tasks that somebody is working on, here or in another clone.
func (l *ledger) underWay() []plan.ID { return slices.Concat(l.flying, l.landing, l.abroad) }

func (l *ledger) holderAbroad(id plan.ID) string {
	return cmp.Or(l.claims.seen[l.claimRef(id)].Holder, l.replayed[id].Holder, "somebody")
}

func (l *ledger) describeAbroad(t *Task, state flow.Task) {
	t.Status, t.Holder, t.Elsewhere = StatusInProgress, l.holderAbroad(plan.ID(t.ID)), true
	if state.InFlight() {
		t.Status, t.Stage, t.Reason, t.Branch = Status(state.Status), Stage(state.Stage), state.Reason, state.Claim.Branch
	}
}

// claimedAbroad is the refusal of a task that another clone holds.
func (l *ledger) claimedAbroad(id plan.ID) error {
	if held := l.claims.held[id]; held != nil && held.Hold == lost {
		return fault.New(fault.Busy, "claim_lost", "task %s was taken over by %s, so this clone cannot land it. Its work here is kept", id, l.holderAbroad(id)).
			WithFix("notch sync --yield %s", id)
	}
	return fault.New(fault.Busy, "claimed", "task %s is claimed by %s, in another clone. If that machine is gone, a person can run: %s",
		id, l.holderAbroad(id), l.address("notch start "+string(id)+" --take-over --reason REASON")).WithFix("notch next")
}

// owesSync reports whether this clone holds a claim on a task that it is through with.
func (l *ledger) owesSync() bool {
	for id, held := range l.claims.held {
		if held.Hold != lost && !slices.Contains(l.flying, id) && !slices.Contains(l.landing, id) {
			return true
		}
	}
	return false
}
