package state

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/blend"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/journal"
	"github.com/notch/notch/state/internal/plan"
)

// parcel carries one task's journal and pages to other clones, until a sync has put them on the remote's branch.
// It is a commit with no parent, so pushing it publishes nothing else of home's.
type parcel struct {
	commit git.OID
	task   flow.Task
	files  map[string][]byte
}

// parcels returns the folder of the remote's refs that holds them. It lies beside that of the claims.
func (k *link) parcels() git.Mirror {
	return git.Mirror{
		From: strings.TrimSuffix(strings.TrimSuffix(k.prefix, "/"), "claims") + "released/",
		To:   "refs/notch/remotes/" + git.RefName(k.Name) + "/released/",
	}
}

// parcelName is a ref's name within that folder. Each has a folder to itself, as git.Update.Absent needs.
func (l *ledger) parcelName(id plan.ID) string {
	return git.RefName(l.slug()) + "/" + string(id) + "/state"
}

// seenParcel returns the commit of the task's parcel as of the last fetch, or "".
func (l *ledger) seenParcel(id plan.ID) (git.OID, error) {
	commit, _, err := l.repo.home.Resolve(l.link().parcels().To + l.parcelName(id))
	return commit, err
}

// parcelPaths returns the files that a parcel of the task holds, where they exist.
func (l *ledger) parcelPaths(task flow.Task) []string {
	id := plan.ID(task.ID)
	view := *l
	view.replayed = map[plan.ID]flow.Task{id: task}
	names := append(slices.Sorted(maps.Keys(view.reviewPages(id))), l.Journal(id))
	if task.Logged != nil || task.Landed != nil {
		names = append(names, l.logPath(task))
	}
	return names
}

// definitionsIn lists the workflows by which the plan's journals replay.
func (l *ledger) definitionsIn(files fs.FS) []string {
	entries, _ := fs.ReadDir(files, l.JournalDir())
	var names []string
	for _, entry := range entries {
		if name := path.Join(l.JournalDir(), entry.Name()); l.isDefinition(name) {
			names = append(names, name)
		}
	}
	return names
}

func (l *ledger) isDefinition(name string) bool {
	matches, _ := path.Match(path.Base(journal.DefinitionPath(l.Location, "*")), path.Base(name))
	return matches && path.Dir(name) == l.JournalDir()
}

// sendParcel pushes the task's parcel, unless the remote's plan lacks the task or its branch has the whole journal.
// It returns a commit that holds the journal as it was sent.
func (l *ledger) sendParcel(ctx context.Context, task flow.Task, theirs git.OID) (git.OID, error) {
	id, k := plan.ID(task.ID), l.link()
	lead, _, err := l.leadOver(theirs, id)
	if err != nil || lead <= 0 {
		return theirs, err
	}
	commit, err := l.packParcel(task)
	if err != nil || !l.hasTaskAt(theirs, id) {
		return commit, err
	}
	earlier, err := l.seenParcel(id)
	if err != nil {
		return "", err
	}
	ref := k.parcels().From + l.parcelName(id)
	rejections, err := k.Push(ctx, false, git.Update{Ref: ref, To: commit, Exact: true, From: earlier})
	if err != nil {
		return "", err
	}
	if rejection, rejected := rejections[ref]; rejected {
		return "", k.branchRefused(ref, rejection)
	}
	return commit, l.repo.home.Pin(k.parcels().To+l.parcelName(id), commit)
}

func (l *ledger) packParcel(task flow.Task) (git.OID, error) {
	home := l.repo.home
	empty, err := home.CommitOn("", "nothing")
	if err != nil {
		return "", err
	}
	names := append(l.parcelPaths(task), l.definitionsIn(os.DirFS(home.Root))...)
	tree, err := home.TreeWithWorking(empty, names)
	if err != nil {
		return "", err
	}
	return home.CommitOn(tree, ownSubject+"the journal of "+l.Name+" "+task.ID)
}

func (l *ledger) hasTaskAt(commit git.OID, id plan.ID) bool {
	there, err := l.planAt(commit)
	return err == nil && there.Task(id) != nil
}

func (l *ledger) planAt(commit git.OID) (*plan.Plan, error) {
	if commit == "" {
		return nil, fs.ErrNotExist
	}
	blobs := l.repo.home.Blobs()
	defer blobs.Close()
	text, err := blobs.At(commit)(l.File)
	if err != nil {
		return nil, err
	}
	return plan.Parse(text)
}

// openParcel reads the task's parcel, or returns nil. It takes no file but those that the parcel's journal calls for.
func (l *ledger) openParcel(id plan.ID) (*parcel, error) {
	commit, err := l.seenParcel(id)
	if err != nil || commit == "" || l.plan.Task(id) == nil {
		return nil, err
	}
	blobs := l.repo.home.Blobs()
	defer blobs.Close()
	p := &parcel{commit: commit, files: map[string][]byte{}}
	read := func(name string) ([]byte, error) {
		data, err := blobs.At(commit)(name)
		if err == nil {
			p.files[name] = data
		}
		return data, err
	}
	p.task, err = journal.NewReader(l.Location, read).Task(id)
	if err != nil {
		return nil, err
	}
	for _, name := range l.parcelPaths(p.task) {
		if _, err := read(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return p, nil
}

// parcelAhead returns the task's parcel if its journal goes on from home's, and otherwise nil.
func (l *ledger) parcelAhead(id plan.ID) (*parcel, error) {
	p, err := l.openParcel(id)
	if p == nil {
		return nil, err
	}
	lead, alike, err := l.leadOver(p.commit, id)
	if err != nil || lead >= 0 || !alike {
		return nil, err
	}
	return p, nil
}

// mark returns the box that goes with the parcel's journal.
func (p *parcel) mark() plan.Mark {
	if p.task.InFlight() {
		return plan.InProgress
	}
	return plan.Pending
}

// takeUpParcel commits what the task's parcel adds to home, and returns the plan as it then stands.
func (l *ledger) takeUpParcel(ctx context.Context, id plan.ID) (*ledger, error) {
	p, err := l.parcelAhead(id)
	if p == nil {
		return l, err
	}
	return l.write(ctx, func(tx *transaction) error {
		if lead, alike, err := tx.leadOver(p.commit, id); err != nil || lead >= 0 || !alike {
			return err
		}
		// The journal goes last, so that a command which is killed before it finds the parcel still ahead.
		for _, name := range slices.Sorted(maps.Keys(p.files)) {
			if name != tx.Journal(id) {
				tx.create(name, p.files[name])
			}
		}
		if !tx.plan.Task(id).Blocked {
			if err := tx.edit(tx.plan.SetMark(id, p.mark())); err != nil {
				return err
			}
		}
		if err := tx.rewrite(tx.Journal(id), p.files[tx.Journal(id)]); err != nil {
			return err
		}
		tx.replayed[id] = p.task
		return tx.commitAs("take up %s %s", tx.Name, id)
	})
}

// takeUpReleased takes up the parcels of tasks that home shows in flight, and that their clones have released since.
func (s *syncRun) takeUpReleased(ctx context.Context) error {
	ledgers, err := s.ledgersWithParcels()
	if err != nil {
		return err
	}
	for _, l := range ledgers {
		for _, id := range l.abroad {
			if _, claimed := l.claims.seen[l.claimRef(id)]; claimed {
				continue
			}
			if _, err := l.takeUpParcel(ctx, id); err != nil {
				return err
			}
		}
	}
	return nil
}

// ledgersWithParcels spares a sync the reading of every plan while the remote has no parcel, as is usual.
func (s *syncRun) ledgersWithParcels() ([]*ledger, error) {
	if len(s.parcels) == 0 {
		return nil, nil
	}
	return s.ledgers()
}

// withTakeovers returns the remote's commit as it will be once the clones that took tasks over from this one have
// synced. That lets this clone's journal give way without waiting for them.
func (s *syncRun) withTakeovers(theirs git.OID) (git.OID, error) {
	ledgers, err := s.ledgersWithParcels()
	if err != nil || theirs == "" || s.NoPush {
		return theirs, err
	}
	for _, l := range ledgers {
		for _, id := range slices.Sorted(maps.Keys(l.claims.held)) {
			if l.claims.held[id].Hold != lost {
				continue
			}
			theirs, err = l.withParcel(theirs, id)
			if err != nil {
				return "", err
			}
		}
	}
	return theirs, nil
}

// withParcel puts the task's parcel on a commit of the remote's, if it is ahead of that and home's journal differs.
func (l *ledger) withParcel(theirs git.OID, id plan.ID) (git.OID, error) {
	p, err := l.openParcel(id)
	if p == nil || !l.isAhead(p.commit, theirs, id) {
		return theirs, err
	}
	if _, alike, err := l.leadOver(p.commit, id); err != nil || alike {
		return theirs, err
	}
	there, err := l.planAt(theirs)
	if err != nil || there.Task(id) == nil {
		return theirs, err
	}
	p.files[l.File] = there.SetMark(id, p.mark())
	tree, err := l.repo.home.TreeWith(theirs, p.files)
	if err != nil {
		return "", err
	}
	return l.repo.home.CommitOn(tree, ownSubject+"take up "+l.Name+" "+string(id), theirs)
}

// isAhead reports whether the task's journal in one commit goes on from that in another.
func (l *ledger) isAhead(commit, other git.OID, id plan.ID) bool {
	blobs := l.repo.home.Blobs()
	defer blobs.Close()
	longer, _ := blobs.At(commit)(l.Journal(id))
	shorter, _ := blobs.At(other)(l.Journal(id))
	lead, alike := blend.Lead(longer, shorter)
	return lead > 0 && alike
}

// dropParcels deletes the parcels that add nothing to the commit that was pushed. One that stays does no harm.
func (s *syncRun) dropParcels(ctx context.Context, pushed git.OID) error {
	ledgers, err := s.ledgersWithParcels()
	if err != nil {
		return err
	}
	var updates []git.Update
	for _, ref := range s.parcels {
		name := strings.TrimPrefix(ref.Name, s.remote.parcels().To)
		id := plan.ID(path.Base(path.Dir(name)))
		spent := func(l *ledger) bool { return l.parcelName(id) == name && !l.isAhead(ref.Commit, pushed, id) }
		if slices.ContainsFunc(ledgers, spent) {
			updates = append(updates, git.Update{Ref: s.remote.parcels().From + name, Exact: true, From: ref.Commit})
		}
	}
	if len(updates) > 0 {
		_, _ = s.remote.Push(ctx, false, updates...)
	}
	return nil
}
