package state

import (
	"cmp"
	"context"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/plan"
)

// link is this clone's tie to the remote through which clones share a plan.
type link struct {
	git.Remote
	repo   *Repo
	prefix string // of the claims' refs, with its closing slash
}

func (r *Repo) link(settings config.Settings) *link {
	return &link{Remote: r.home.Remote(settings.Remote), repo: r, prefix: settings.ClaimPrefix + "/"}
}

// heldClaim is this clone's note of a claim that it has made. Only a claim's holder adds to its task's journal.
type heldClaim struct {
	Plan   string  `json:"plan"`
	Task   plan.ID `json:"task"`
	Ref    string  `json:"ref"`
	Commit git.OID `json:"commit"`
	Hold   hold    `json:"hold"`
	// Handed holds the remote's branches from which the task's work was taken up.
	Handed map[string]git.OID `json:"handed,omitempty"`

	file string
}

// hold is how sure this clone is of a claim.
type hold string

const (
	sure   hold = "sure"
	unsure hold = "unsure" // it is being made or given back, or that was cut off
	lost   hold = "lost"   // a person has taken it over
)

// seenClaim is a claim as the remote had it at the last fetch. The subject of its commit is the JSON of Holder and Nonce.
type seenClaim struct {
	Holder string  `json:"holder"`
	Nonce  string  `json:"nonce,omitempty"`
	Commit git.OID `json:"commit,omitempty"`
}

// sound reports whether the note names a task, a plan of home and a ref.
func (h *heldClaim) sound() bool {
	return plan.ID(strings.TrimPrefix(string(h.Task), "_")).Valid() && allLocal(h.Plan) && strings.HasPrefix(h.Ref, "refs/")
}

func (h *heldClaim) save(as hold) error {
	h.Hold = as
	return writePrivate(h.file, h)
}

func (h *heldClaim) forget() error { return os.RemoveAll(h.file) }

// heldClaims returns the claims of the plan with that key, or with "*" of all.
func (r *Repo) heldClaims(key string) []*heldClaim {
	folder := r.private("claims", "held")
	names, _ := fs.Glob(os.DirFS(folder), "*/*.json")
	var claims []*heldClaim
	for _, name := range names {
		file := filepath.Join(folder, name)
		if key != "*" && !strings.HasPrefix(name, key+"/") {
			continue
		}
		if claim, found := readPrivate[heldClaim](file); found && claim.sound() {
			claim.file = file
			claims = append(claims, &claim)
		}
	}
	return claims
}

func (k *link) seenFile() string {
	return k.repo.private("claims", "seen-"+git.RefName(k.Name)+".json")
}

// seen returns the remote's claims as of the last fetch, by their refs. It starts no process.
func (k *link) seen() map[string]seenClaim {
	seen, _ := readPrivate[map[string]seenClaim](k.seenFile())
	return seen
}

// fetch brings the remote's branch, claims and parcels, and marks the claims of this clone's that are gone.
// The caller holds the claims lock.
func (k *link) fetch(ctx context.Context, branch string) (theirs git.OID, err error) {
	copies := "refs/notch/remotes/" + git.RefName(k.Name) + "/claims/"
	if err := k.Fetch(ctx, k.Branches(branch), git.Mirror{From: k.prefix, To: copies}, k.parcels()); err != nil {
		return "", err
	}
	refs, err := k.repo.home.Refs(copies)
	if err != nil {
		return "", err
	}
	seen := map[string]seenClaim{}
	for _, ref := range refs {
		var claim seenClaim
		_ = json.Unmarshal([]byte(ref.Subject), &claim) // one that was made by hand has its author
		seen[k.prefix+strings.TrimPrefix(ref.Name, copies)] = seenClaim{Holder: cmp.Or(claim.Holder, ref.Author), Commit: ref.Commit}
	}
	for _, held := range k.repo.heldClaims("*") {
		switch there := seen[held.Ref].Commit == held.Commit; {
		case there:
			delete(seen, held.Ref)
		case held.Hold == sure && strings.HasPrefix(held.Ref, k.prefix):
			if err := held.save(lost); err != nil {
				return "", err
			}
		}
	}
	if err := writePrivate(k.seenFile(), seen); err != nil {
		return "", err
	}
	return k.tip(branch)
}

// refresh is fetch, for a caller that holds no lock on the claims.
func (k *link) refresh(ctx context.Context, branch string) (git.OID, error) {
	unlock, err := k.repo.lock(ctx, claimsLock)
	if err != nil {
		return "", err
	}
	defer unlock()
	return k.fetch(ctx, branch)
}

// tip returns where the remote's branch was last seen, or "".
func (k *link) tip(branch string) (git.OID, error) {
	tip, _, err := k.repo.home.Resolve(k.Tracking(branch))
	return tip, err
}

// giveBack deletes claims that are this clone's, with the branches that were handed over for tasks that have landed.
// The caller holds the claims lock, and has marked them unsure.
func (k *link) giveBack(ctx context.Context, claims []*heldClaim) error {
	var updates []git.Update
	for _, held := range claims {
		updates = append(updates, git.Update{Ref: held.Ref, Exact: true, From: held.Commit})
		for ref, tip := range held.Handed {
			updates = append(updates, git.Update{Ref: ref, Exact: true, From: tip})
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
			refusal = k.refused(held.Ref, rejection)
		} else if err := held.forget(); err != nil {
			return err
		}
	}
	return refusal
}
