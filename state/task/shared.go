package task

import (
	"context"
	"slices"
	"strings"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/claims"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/remote"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/share"
)

// startTries bounds how often a start moves on from a task that another clone has got to first.
const startTries = 32

// startShared is startOne for a plan shared among clones. It pulls if the remote is ahead on the task. If no task was
// named and another clone wins the claim, it tries the next ready task.
func startShared(ctx context.Context, s *store.Snapshot, request StartRequest) (result *reply.Transition, err error) {
	if err := pullIfMoved(ctx, s, request.Task); err != nil {
		return nil, err
	}
	for range startTries {
		result, err = startOne(ctx, s, request)
		if err == nil {
			break
		}
		switch refusal := reply.Explain(err); {
		case refusal.Code == errcode.AlreadyMerged && request.Task == "":
			if err := share.PullBase(ctx, s); err != nil {
				return nil, err
			}
		case refusal.Code == errcode.Behind, refusal.Code == errcode.AlreadyDone && request.Task == "":
			if err := share.Pull(ctx, s); err != nil {
				return nil, err
			}
		case refusal.Code != errcode.Claimed || request.Task != "":
			return nil, err
		}
	}
	return result, err
}

// pullIfMoved merges if a task that was in flight in another clone has moved since.
func pullIfMoved(ctx context.Context, s *store.Snapshot, typed reply.TaskID) error {
	task := s.Plan.Find(string(typed))
	if task == nil || !slices.Contains(s.ClaimedElsewhere, task.ID) || !s.Replayed[task.ID].InFlight() {
		return nil
	}
	head, err := s.Repo.HomeHead(ctx)
	if err != nil {
		return err
	}
	theirs, err := s.Link().Refresh(ctx, head.Branch)
	if err == nil {
		err = remote.RequireCurrent(ctx, s, task.ID, head, theirs)
	}
	_, claimed := s.Link().LastSeen()[s.ClaimRef(task.ID)]
	switch {
	case err != nil && reply.Explain(err).Code != errcode.Behind:
		return err
	case claimed:
		return nil
	case err != nil:
		return share.Pull(ctx, s)
	}
	_, err = remote.TakeUpParcel(ctx, s, task.ID)
	return err
}

// takeOver replaces another clone's claim, and puts that in the task's journal.
func takeOver(ctx context.Context, s *store.Snapshot, request StartRequest) (*reply.Transition, error) {
	if !s.Shared() || request.Task == "" || strings.TrimSpace(request.Reason) == "" {
		return nil, fault.BadInput(errcode.Usage, "--take-over needs a task, a reason, and `remote` in notch.toml").
			WithFix("notch start TASK --take-over --reason REASON")
	}
	if err := s.Repo.RequireWriter(ctx); err != nil {
		return nil, err
	}
	if err := share.Pull(ctx, s); err != nil {
		return nil, err
	}
	s, err := s.Reload()
	if err != nil {
		return nil, err
	}
	task, _, err := s.Find(request.Task)
	if err != nil {
		return nil, err
	}
	if _, claimed := s.Claims.Seen[s.ClaimRef(task.ID)]; !claimed && !slices.Contains(s.ClaimedElsewhere, task.ID) {
		s.Note("No other clone holds task %s, so there is nothing to take over.", task.ID)
		return startOne(ctx, s, request)
	}
	request.Reason = "taken over from " + s.HolderElsewhere(task.ID) + ": " + request.Reason
	if err := replaceClaim(ctx, s, task.ID, request.Reason); err != nil {
		return nil, err
	}
	result, err := startOne(ctx, s, request)
	if sendErr := announceTakeover(ctx, s, task.ID); sendErr != nil {
		s.Note("The takeover's journal is not on %s yet, so run `notch sync`: %s",
			s.Settings.Remote, reply.Explain(sendErr).Message)
	}
	return result, err
}

// announceTakeover pushes the task's parcel, so that the old holder's journal has something to yield to.
func announceTakeover(ctx context.Context, s *store.Snapshot, id plan.ID) error {
	s, err := s.Reload()
	if err != nil {
		return err
	}
	state, err := s.TaskState(id)
	if err != nil || !state.InFlight() {
		return err
	}
	theirs, err := s.Link().SeenTip(ctx, state.Claim.Home)
	if err != nil {
		return err
	}
	_, err = remote.SendParcel(ctx, s, state, theirs)
	return err
}

// replaceClaim makes the claim this clone's, and records that the old holder's hold has ended.
func replaceClaim(ctx context.Context, s *store.Snapshot, id plan.ID, reason string) error {
	head, err := s.Repo.HomeHead(ctx)
	if err != nil {
		return err
	}
	unlock, err := s.Repo.Lock(ctx, repo.ClaimsLock)
	if err != nil {
		return err
	}
	defer unlock()
	held, theirs, err := remote.PushClaim(ctx, s, id, head.Branch, s.Claims.Seen[s.ClaimRef(id)].Commit)
	if err != nil {
		return err
	}
	if err := remote.RequireCurrent(ctx, s, id, head, theirs); err != nil {
		return err
	}
	if _, err := s.Link().FetchClaims(ctx, head.Branch); err != nil {
		return err
	}
	s, err = remote.TakeUpParcel(ctx, s, id)
	if err != nil {
		return err
	}
	s, err = s.Transact(ctx, func(tx *store.Transaction) error {
		state, err := tx.Snapshot.TaskState(id)
		tx.Snapshot.Claims.Held[id].Hold = claims.Sure
		if err != nil || !state.InFlight() {
			return err
		}
		if err := tx.Record(id, flow.Event{Kind: flow.Released, Reason: reason}); err != nil {
			return err
		}
		if err := tx.ClearBox(tx.Snapshot.Plan.Task(id)); err != nil {
			return err
		}
		return tx.CommitAs(ctx, "take over %s %s", tx.Snapshot.Name, id)
	})
	if err != nil {
		return err
	}
	if err := remote.TakeUpWork(ctx, s, held, head); err != nil {
		return err
	}
	return held.Save(claims.Sure)
}
