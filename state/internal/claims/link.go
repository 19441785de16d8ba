package claims

import (
	"cmp"
	"context"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/git/remotes"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/repo"
)

// Link is this clone's connection to the remote through which clones share a plan.
type Link struct {
	remotes.Remote
	Repo   *repo.Repo
	prefix string // of the claims' refs, with its closing slash
}

// NewLink returns a Link to the remote that the settings name.
func NewLink(r *repo.Repo, settings config.Settings) *Link {
	return &Link{Remote: remotes.Named(r.Home, settings.Remote), Repo: r, prefix: settings.ClaimPrefix + "/"}
}

// Held is this clone's note of a claim that it has made. Only a claim's holder adds to its task's journal.
type Held struct {
	Plan   string    `json:"plan"`
	Task   plan.ID   `json:"task"`
	Ref    string    `json:"ref"`
	Commit git.OID   `json:"commit"`
	Hold   certainty `json:"hold"`
	// Handed holds the remote's branches from which the task's work was taken up.
	Handed map[string]git.OID `json:"handed,omitempty"`

	File string `json:"-"`
	// Landed is the Seen.Landed of the claim that this one has just replaced.
	Landed string `json:"-"`
}

// certainty is how sure this clone is of a claim.
type certainty string

// How sure a clone can be.
const (
	Sure   certainty = "sure"
	Unsure certainty = "unsure" // it is being made or given back, or that was cut off
	Lost   certainty = "lost"   // a person has taken it over
)

// Seen is a claim as the remote had it at the last fetch. The subject of its commit is the JSON of its other fields.
type Seen struct {
	Holder string  `json:"holder"`
	Nonce  string  `json:"nonce,omitempty"`
	Commit git.OID `json:"commit,omitempty"`
	// Landed is the ID of the task's log, once the claim only waits for the task to be merged.
	Landed string `json:"landed,omitempty"`
}

// isValid reports whether the note names a task, a plan of home and a ref.
func (h *Held) isValid() bool {
	id := plan.ID(strings.TrimPrefix(string(h.Task), "_"))
	return id.Valid() && disk.AllLocal(h.Plan) && strings.HasPrefix(h.Ref, "refs/")
}

// Save writes the note.
func (h *Held) Save(as certainty) error {
	h.Hold = as
	return disk.WriteNote(h.File, h)
}

// Forget removes the note, and leaves the remote as it is.
func (h *Held) Forget() error { return os.RemoveAll(h.File) }

// ReadHeld returns this clone's claims for the plan with that key, or for all plans if key is "*".
func ReadHeld(r *repo.Repo, key string) []*Held {
	folder := r.Private("claims", "held")
	names, _ := fs.Glob(os.DirFS(folder), "*/*.json")
	var claims []*Held
	for _, name := range names {
		file := filepath.Join(folder, name)
		if key != "*" && !strings.HasPrefix(name, key+"/") {
			continue
		}
		if claim, found := disk.ReadNote[Held](file); found && claim.isValid() {
			claim.File = file
			claims = append(claims, &claim)
		}
	}
	return claims
}

func (k *Link) seenFile() string {
	return k.Repo.Private("claims", "seen-"+git.RefName(k.Name)+".json")
}

// LastSeen returns the remote's claims as of the last fetch, by their refs. It starts no process.
func (k *Link) LastSeen() map[string]Seen {
	seen, _ := disk.ReadNote[map[string]Seen](k.seenFile())
	return seen
}

// FetchClaims fetches the remote's branch, claims and parcels, and marks as Lost this clone's claims that the remote no
// longer has. The caller holds the claims lock.
func (k *Link) FetchClaims(ctx context.Context, branch string) (theirs git.OID, err error) {
	copies := "refs/notch/remotes/" + git.RefName(k.Name) + "/claims/"
	if err := k.Fetch(ctx, k.Branches(branch), remotes.Mirror{From: k.prefix, To: copies}, k.Parcels()); err != nil {
		return "", err
	}
	refs, err := k.Repo.Home.Refs().List(ctx, copies)
	if err != nil {
		return "", err
	}
	seen := map[string]Seen{}
	for _, ref := range refs {
		var claim Seen
		_ = json.Unmarshal([]byte(ref.Subject), &claim) // one that was made by hand has its author
		name := k.prefix + strings.TrimPrefix(ref.Name, copies)
		seen[name] = Seen{Holder: cmp.Or(claim.Holder, ref.Author), Commit: ref.Commit, Landed: claim.Landed}
	}
	for _, held := range ReadHeld(k.Repo, "*") {
		switch there := seen[held.Ref].Commit == held.Commit; {
		case there:
			delete(seen, held.Ref)
		case held.Hold == Sure && strings.HasPrefix(held.Ref, k.prefix):
			if err := held.Save(Lost); err != nil {
				return "", err
			}
		}
	}
	if err := disk.WriteNote(k.seenFile(), seen); err != nil {
		return "", err
	}
	return k.SeenTip(ctx, branch)
}

// Refresh is FetchClaims, for a caller that holds no lock on the claims.
func (k *Link) Refresh(ctx context.Context, branch string) (git.OID, error) {
	unlock, err := k.Repo.Lock(ctx, repo.ClaimsLock)
	if err != nil {
		return "", err
	}
	defer unlock()
	return k.FetchClaims(ctx, branch)
}

// SeenTip returns where the remote's branch was last seen, or "".
func (k *Link) SeenTip(ctx context.Context, branch string) (git.OID, error) {
	tip, _, err := k.Repo.Home.Refs().Resolve(ctx, k.Tracking(branch))
	return tip, err
}

// GiveBack deletes claims that are this clone's, with the branches that were handed over for tasks that have landed.
// The caller holds the claims lock, and has marked them unsure.
func (k *Link) GiveBack(ctx context.Context, claims []*Held) error {
	var updates []remotes.Update
	for _, held := range claims {
		updates = append(updates, remotes.Update{Ref: held.Ref, Exact: true, From: held.Commit})
		for ref, tip := range held.Handed {
			updates = append(updates, remotes.Update{Ref: ref, Exact: true, From: tip})
		}
	}
	if len(updates) == 0 {
		return nil
	}
	rejections, err := k.Push(ctx, false, updates...)
	if err != nil {
		return err
	}
	var refusal error
	for _, held := range claims {
		if rejection, rejected := rejections[held.Ref]; rejected && !rejection.Raced {
			refusal = k.Refused(held.Ref, rejection)
		} else if err := held.Forget(); err != nil {
			return err
		}
	}
	return refusal
}

// Refused explains why the remote did not take a claim.
func (k *Link) Refused(ref string, rejection remotes.Rejection) error {
	return fault.Refused(errcode.PushRefused, "%s refuses %s:\n%s", k.Name, ref, rejection.Said).
		WithFix(`ask for permission to push %s*; for a host that takes only branches, `+
			`set claim_prefix = "refs/heads/notch-claims" in %s`, k.prefix, config.FileName)
}

// BranchRefused explains why the remote did not take a branch.
func (k *Link) BranchRefused(ref string, rejection remotes.Rejection) error {
	return fault.Refused(errcode.PushRefused, "the push of %s to %s was refused. "+
		"Nothing is lost, and this clone keeps its claims. git says:\n%s", ref, k.Name, rejection.Said).
		WithFix("put that right, then: notch sync")
}

// Parcels returns the folder of the remote's refs that carry released tasks' journals. It lies beside the claims.
func (k *Link) Parcels() remotes.Mirror {
	return remotes.Mirror{
		From: strings.TrimSuffix(strings.TrimSuffix(k.prefix, "/"), "claims") + "released/",
		To:   "refs/notch/remotes/" + git.RefName(k.Name) + "/released/",
	}
}

// GiveWayTo forgets a claim that the remote rejected. If it had replaced the record of a lost claim, that record is
// restored.
func (h *Held) GiveWayTo(earlier *Held) error {
	if earlier != nil && earlier.Hold == Lost {
		return earlier.Save(Lost)
	}
	return h.Forget()
}
