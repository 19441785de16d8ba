package remote

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/git/remotes"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/journal"
	"github.com/notch/notch/state/internal/message"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/statemerge"
	"github.com/notch/notch/state/internal/store"
)

// parcel carries one task's journal and pages to other clones, until a sync has put them on the remote's branch.
// It is a commit with no parent, so pushing it publishes nothing else of home's.
type parcel struct {
	commit git.OID
	task   flow.Task
	files  map[string][]byte
}

// ParcelName returns the name of a task's parcel ref, relative to the parcels' prefix. Each parcel has its own folder
// of refs, so that a push can require that it is absent.
func ParcelName(s *store.Snapshot, id plan.ID) string {
	return git.RefName(s.Slug()) + "/" + string(id) + "/state"
}

// seenParcel returns the commit of the task's parcel as of the last fetch, or "".
func seenParcel(ctx context.Context, s *store.Snapshot, id plan.ID) (git.OID, error) {
	commit, _, err := s.Repo.Home.Refs().Resolve(ctx, s.Link().Parcels().To+ParcelName(s, id))
	return commit, err
}

// parcelPaths returns the files that a parcel of the task holds, where they exist.
func parcelPaths(s *store.Snapshot, task flow.Task) []string {
	id := plan.ID(task.ID)
	view := *s
	view.Replayed = map[plan.ID]flow.Task{id: task}
	names := append(slices.Sorted(maps.Keys(view.ReviewPages(id))), s.Journal(id))
	if task.Logged != nil || task.Landed != nil {
		names = append(names, store.LogPath(s.Location, task))
	}
	return names
}

// SendParcel pushes the task's parcel, unless the remote's plan lacks the task or its branch has the whole journal.
// It returns a commit that holds the journal as it was sent.
func SendParcel(ctx context.Context, s *store.Snapshot, task flow.Task, theirs git.OID) (git.OID, error) {
	id, k := plan.ID(task.ID), s.Link()
	lead, _, err := LeadOver(ctx, s, theirs, id)
	if err != nil || lead <= 0 {
		return theirs, err
	}
	commit, err := packParcel(ctx, s, task)
	if err != nil || !hasTaskAt(ctx, s, theirs, id) {
		return commit, err
	}
	earlier, err := seenParcel(ctx, s, id)
	if err != nil {
		return "", err
	}
	ref := k.Parcels().From + ParcelName(s, id)
	rejections, err := k.Push(ctx, false, remotes.Update{Ref: ref, To: commit, Exact: true, From: earlier})
	if err != nil {
		return "", err
	}
	if rejection, rejected := rejections[ref]; rejected {
		return "", k.BranchRefused(ref, rejection)
	}
	return commit, s.Repo.Home.Refs().Pin(ctx, k.Parcels().To+ParcelName(s, id), commit)
}

func packParcel(ctx context.Context, s *store.Snapshot, task flow.Task) (git.OID, error) {
	home := s.Repo.Home
	empty, err := home.Commits().WriteEmpty(ctx)
	if err != nil {
		return "", err
	}
	definitions, err := s.Journals.DefinitionFiles(plan.ID(task.ID))
	if err != nil {
		return "", err
	}
	files := map[string][]byte{}
	for _, name := range append(parcelPaths(s, task), definitions...) {
		data, err := s.ReadJournal(name)
		if err == nil {
			files[name] = data
		} else if !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
	}
	draft, err := home.Trees().Draft(ctx, empty)
	if err != nil {
		return "", err
	}
	defer draft.Close()
	if err := draft.Put(ctx, files); err != nil {
		return "", err
	}
	tree, err := draft.Tree(ctx)
	if err != nil {
		return "", err
	}
	return home.Commits().Write(ctx, tree, message.Own("carry the journal of "+s.Name+" "+task.ID))
}

func hasTaskAt(ctx context.Context, s *store.Snapshot, commit git.OID, id plan.ID) bool {
	there, err := planAt(ctx, s, commit)
	return err == nil && there.Task(id) != nil
}

func planAt(ctx context.Context, s *store.Snapshot, commit git.OID) (*plan.Plan, error) {
	if commit == "" {
		return nil, fs.ErrNotExist
	}
	blobs := s.Repo.Home.Blobs(ctx)
	defer blobs.Close()
	text, err := blobs.At(commit)(s.File)
	if err != nil {
		return nil, err
	}
	return s.Dialect().Parse(text)
}

// openParcel reads the task's parcel, or returns nil. It takes no file but those that the parcel's journal calls for.
func openParcel(ctx context.Context, s *store.Snapshot, id plan.ID) (*parcel, error) {
	commit, err := seenParcel(ctx, s, id)
	if err != nil || commit == "" || s.Plan.Task(id) == nil {
		return nil, err
	}
	blobs := s.Repo.Home.Blobs(ctx)
	defer blobs.Close()
	p := &parcel{commit: commit, files: map[string][]byte{}}
	read := func(name string) ([]byte, error) {
		data, err := blobs.At(commit)(name)
		if err == nil {
			p.files[name] = data
		}
		return data, err
	}
	p.task, err = journal.NewReader(s.Location, read).Task(id)
	if err != nil {
		return nil, err
	}
	for _, name := range parcelPaths(s, p.task) {
		if _, err := read(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return p, nil
}

// parcelAhead returns the task's parcel if its journal extends home's, and otherwise nil.
func parcelAhead(ctx context.Context, s *store.Snapshot, id plan.ID) (*parcel, error) {
	p, err := openParcel(ctx, s, id)
	if p == nil {
		return nil, err
	}
	lead, alike, err := LeadOver(ctx, s, p.commit, id)
	if err != nil || lead >= 0 || !alike {
		return nil, err
	}
	return p, nil
}

// mark returns the box that goes with the parcel's journal.
func (p *parcel) mark(s *store.Snapshot) plan.Mark {
	if p.task.InFlight() && s.Marks() {
		return plan.InProgress
	}
	return plan.Pending
}

// TakeUpParcel commits what the task's parcel adds to home, and returns the plan as it then stands.
func TakeUpParcel(ctx context.Context, s *store.Snapshot, id plan.ID) (*store.Snapshot, error) {
	p, err := openParcel(ctx, s, id)
	if p == nil {
		return s, err
	}
	return s.Transact(ctx, func(tx *store.Transaction) error {
		lead, alike, err := LeadOver(ctx, tx.Snapshot, p.commit, id)
		if err != nil || lead > 0 || !alike || lead == 0 && tx.Snapshot.IsHeld(id) {
			return err
		}
		// Commit even if there is nothing to unpack, since an earlier command may have been killed before its commit.
		if lead < 0 {
			if err := p.unpack(tx, id); err != nil {
				return err
			}
		}
		return tx.CommitEvents(ctx, "take up", tx.Snapshot.Plan.Task(id))
	})
}

// unpack writes the journal last, so that a command which is killed before it finds the parcel still ahead.
func (p *parcel) unpack(tx *store.Transaction, id plan.ID) error {
	s := tx.Snapshot
	for _, name := range slices.Sorted(maps.Keys(p.files)) {
		if name != s.Journal(id) {
			tx.Create(name, p.files[name])
		}
	}
	if !s.Plan.Task(id).Blocked {
		if err := tx.Edit(s.Plan.SetMark(id, p.mark(s))); err != nil {
			return err
		}
	}
	s.Remember(id, p.task)
	return tx.Rewrite(s.Journal(id), p.files[s.Journal(id)])
}

// WithParcel returns theirs with the task's parcel committed on top, if the parcel extends the journal in theirs and
// has diverged from home's. Otherwise it returns theirs.
func WithParcel(ctx context.Context, s *store.Snapshot, theirs git.OID, id plan.ID) (git.OID, error) {
	p, err := openParcel(ctx, s, id)
	if p == nil || !IsAhead(ctx, s, p.commit, theirs, id) {
		return theirs, err
	}
	if _, alike, err := LeadOver(ctx, s, p.commit, id); err != nil || alike {
		return theirs, err
	}
	there, err := planAt(ctx, s, theirs)
	if err != nil || there.Task(id) == nil {
		return theirs, err
	}
	p.files[s.File] = there.SetMark(id, p.mark(s))
	tree, err := s.Repo.Home.Trees().WithFiles(ctx, theirs, p.files)
	if err != nil {
		return "", err
	}
	return s.Repo.Home.Commits().Write(ctx, tree, message.Own("take up "+s.Name+" "+string(id)), theirs)
}

// IsAhead reports whether the task's journal in commit extends the one in other.
func IsAhead(ctx context.Context, s *store.Snapshot, commit, other git.OID, id plan.ID) bool {
	blobs := s.Repo.Home.Blobs(ctx)
	defer blobs.Close()
	longer, _ := blobs.At(commit)(s.Journal(id))
	shorter, _ := blobs.At(other)(s.Journal(id))
	lead, alike := statemerge.CompareJournals(longer, shorter)
	return lead > 0 && alike
}

// LeadOver compares a task's journal in this clone with that in a commit. lead is how many more events this clone has,
// and alike is false if the two have diverged.
func LeadOver(ctx context.Context, s *store.Snapshot, commit git.OID, id plan.ID) (lead int, alike bool, err error) {
	blobs := s.Repo.Home.Blobs(ctx)
	defer blobs.Close()
	ours, err := s.ReadJournal(s.Journal(id))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return 0, false, err
	}
	var theirs []byte
	if commit != "" {
		theirs, err = blobs.At(commit)(s.Journal(id))
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return 0, false, err
	}
	lead, alike = statemerge.CompareJournals(ours, theirs)
	return lead, alike, nil
}
