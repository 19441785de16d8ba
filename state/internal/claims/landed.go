package claims

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"maps"
	"os"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/git/remotes"
)

// AwaitsMerge reports whether the claim's task has landed on a branch, and nobody is working on it.
// Such a claim belongs to no clone: one that has the landing may take it, and one that sees it merged frees it.
func (s Seen) AwaitsMerge() bool { return s.Landed != "" }

func (k *Link) leftFile(ref string) string {
	return k.Repo.Private("claims", "left", git.RefName(ref)+".json")
}

// LeftOn reports whether this clone, on that branch, left the claim that was last seen at a ref.
func (k *Link) LeftOn(ref, branch string) bool {
	left, found := disk.ReadNote[git.Head](k.leftFile(ref))
	return found && left == git.Head{Branch: branch, Commit: k.LastSeen()[ref].Commit}
}

// LeaveLanded is GiveBack for tasks that have landed on a branch which has yet to be merged. Each claim stays on the
// remote, and names its landing by the ID of the task's log. The caller holds the claims lock.
func (k *Link) LeaveLanded(ctx context.Context, logIDs map[*Held]string) error {
	if len(logIDs) == 0 {
		return nil
	}
	head, err := k.Repo.HomeHead(ctx)
	if err != nil {
		return err
	}
	actor, _ := k.Repo.Actor(ctx)
	left := map[string]Seen{}
	var updates []remotes.Update
	for held, logID := range logIDs {
		claim := Seen{Holder: actor, Nonce: rand.Text(), Landed: logID}
		subject, err := json.Marshal(claim)
		if err != nil {
			return err
		}
		claim.Commit, err = k.Repo.Home.Commits().Write(ctx, "", string(subject), held.Commit)
		if err != nil {
			return err
		}
		note := git.Head{Branch: head.Branch, Commit: claim.Commit}
		if err := disk.WriteNote(k.leftFile(held.Ref), note); err != nil {
			return err
		}
		left[held.Ref] = claim
		updates = append(updates, remotes.Update{Ref: held.Ref, To: claim.Commit, Exact: true, From: held.Commit})
		for ref, tip := range held.Handed {
			updates = append(updates, remotes.Update{Ref: ref, Exact: true, From: tip})
		}
	}
	rejections, err := k.Push(ctx, false, updates...)
	if err != nil {
		return err
	}
	var refusal error
	for held := range logIDs {
		rejection, rejected := rejections[held.Ref]
		if rejected {
			delete(left, held.Ref)
		}
		if rejected && !rejection.Raced {
			refusal = k.Refused(held.Ref, rejection)
		} else if err := held.Forget(); err != nil {
			return err
		}
	}
	maps.Copy(left, k.LastSeen())
	if err := disk.WriteNote(k.seenFile(), left); err != nil {
		return err
	}
	return refusal
}

// FreeMerged deletes the claims at these refs, if they are as they were last seen, and returns those that it did.
// The caller holds the claims lock.
func (k *Link) FreeMerged(ctx context.Context, refs []string) (freed []string, err error) {
	if len(refs) == 0 {
		return nil, nil
	}
	seen := k.LastSeen()
	updates := make([]remotes.Update, len(refs))
	for i, ref := range refs {
		updates[i] = remotes.Update{Ref: ref, Exact: true, From: seen[ref].Commit}
	}
	rejections, err := k.Push(ctx, false, updates...)
	if err != nil {
		return nil, err
	}
	for _, ref := range refs {
		rejection, rejected := rejections[ref]
		if rejected && !rejection.Raced {
			return nil, k.Refused(ref, rejection)
		}
		if !rejected {
			_ = os.Remove(k.leftFile(ref))
			delete(seen, ref)
			freed = append(freed, ref)
		}
	}
	return freed, disk.WriteNote(k.seenFile(), seen)
}
