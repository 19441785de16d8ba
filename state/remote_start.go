package state

import (
	"context"
	"slices"
	"strings"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
)

// startTries bounds how often a start moves on from a task that another clone has got to first.
const startTries = 32

// startShared is startOne among clones. It merges when the remote is ahead on the task, and with none named a loser takes the next.
func (l *ledger) startShared(ctx context.Context, request StartRequest) (result *Transition, err error) {
	if err := l.catchUpOn(ctx, request.Task); err != nil {
		return nil, err
	}
	for range startTries {
		if result, err = l.startOne(ctx, request); err == nil {
			break
		}
		switch refusal := explain(err); {
		case refusal.Code == codeBehind, refusal.Code == codeDoneThere && request.Task == "":
			if err := l.pull(ctx); err != nil {
				return nil, err
			}
		case refusal.Code != "claimed" || request.Task != "":
			return nil, err
		}
	}
	return result, err
}

// catchUpOn merges if a task that was in flight in another clone has moved since.
func (l *ledger) catchUpOn(ctx context.Context, typed TaskID) error {
	task := l.plan.Find(string(typed))
	if task == nil || !slices.Contains(l.abroad, task.ID) || !l.replayed[task.ID].InFlight() {
		return nil
	}
	head, err := l.repo.homeHead()
	if err != nil {
		return err
	}
	theirs, err := l.link().refresh(ctx, head.Branch)
	if err == nil {
		err = l.requireCurrent(task.ID, head, theirs)
	}
	_, claimed := l.link().seen()[l.claimRef(task.ID)]
	switch {
	case err != nil && explain(err).Code != codeBehind:
		return err
	case claimed:
		return nil
	case err != nil:
		return l.pull(ctx)
	}
	_, err = l.takeUpParcel(ctx, task.ID)
	return err
}

// takeOver replaces another clone's claim, and puts that in the task's journal.
func (l *ledger) takeOver(ctx context.Context, request StartRequest) (*Transition, error) {
	if !l.shared() || request.Task == "" || strings.TrimSpace(request.Reason) == "" {
		return nil, fault.New(fault.BadInput, "usage", "--take-over needs a task, a reason, and `remote` in notch.toml").WithFix("notch start TASK --take-over --reason REASON")
	}
	if err := l.repo.requireWriter(); err != nil {
		return nil, err
	}
	if err := l.pull(ctx); err != nil {
		return nil, err
	}
	l, err := l.reload()
	if err != nil {
		return nil, err
	}
	task, _, err := l.find(request.Task)
	if err != nil {
		return nil, err
	}
	if _, claimed := l.claims.seen[l.claimRef(task.ID)]; !claimed && !slices.Contains(l.abroad, task.ID) {
		l.note("No other clone holds task %s, so there is nothing to take over.", task.ID)
		return l.startOne(ctx, request)
	}
	request.Reason = "taken over from " + l.holderAbroad(task.ID) + ": " + request.Reason
	if err := l.seize(ctx, task.ID, request.Reason); err != nil {
		return nil, err
	}
	result, err := l.startOne(ctx, request)
	if sendErr := l.announceTakeover(ctx, task.ID); sendErr != nil {
		l.note("The takeover's journal is not on %s yet, so run `notch sync`: %s",
			l.settings.Remote, explain(sendErr).Message)
	}
	return result, err
}

// announceTakeover sends the task's parcel, to which the old holder's journal can give way.
func (l *ledger) announceTakeover(ctx context.Context, id plan.ID) error {
	l, err := l.reload()
	if err != nil {
		return err
	}
	state, err := l.state(id)
	if err != nil || !state.InFlight() {
		return err
	}
	theirs, err := l.link().tip(state.Claim.Home)
	if err != nil {
		return err
	}
	_, err = l.sendParcel(ctx, state, theirs)
	return err
}

// seize makes the claim this clone's, and records that the old holder's hold has ended.
func (l *ledger) seize(ctx context.Context, id plan.ID, reason string) error {
	head, err := l.repo.homeHead()
	if err != nil {
		return err
	}
	unlock, err := l.repo.lock(ctx, claimsLock)
	if err != nil {
		return err
	}
	defer unlock()
	held, theirs, err := l.pushClaim(ctx, id, head.Branch, l.claims.seen[l.claimRef(id)].Commit)
	if err != nil {
		return err
	}
	if err := l.requireCurrent(id, head, theirs); err != nil {
		return err
	}
	if _, err := l.link().fetch(ctx, head.Branch); err != nil {
		return err
	}
	l, err = l.takeUpParcel(ctx, id)
	if err != nil {
		return err
	}
	l, err = l.write(ctx, func(tx *transaction) error {
		state, err := tx.state(id)
		if tx.claims.held[id].Hold = sure; err != nil || !state.InFlight() {
			return err
		}
		if err := tx.record(id, flow.Event{Kind: flow.Released, Reason: reason}); err != nil {
			return err
		}
		if err := tx.open(tx.plan.Task(id)); err != nil {
			return err
		}
		return tx.commitAs("take over %s %s", tx.Name, id)
	})
	if err != nil {
		return err
	}
	if err := l.takeUpWork(ctx, held, head); err != nil {
		return err
	}
	return held.save(sure)
}
