package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/notch/notch/internal/limit"
)

// Advance is a fast-forward of a checkout that has uncommitted changes in files that the fast-forward touches. git
// leaves a file alone if its index entry already matches the new commit, so Run gives such files that entry, and Settle
// restores what the user had staged.
//
// It can be stored as JSON, so that a later command can call Settle after a kill.
type Advance struct {
	From OID `json:"from"`
	To   OID `json:"to"`
	// Index entries, as `update-index --index-info` reads them. Before holds the user's own, During those that git must
	// see while it runs, and After those to stage on top of To once it has succeeded.
	Before []string `json:"before"`
	During []string `json:"during"`
	After  []string `json:"after"`
}

// Carry says how an Advance deals with uncommitted changes.
type Carry struct {
	// Own is true of the paths whose working files the caller updates itself.
	Own func(path string) bool
	// Restage is given the staged content of an Own path, and returns what to stage there afterwards. Nil means the new
	// commit's content.
	Restage func(path string, staged []byte) []byte
	// Merge applies the change from before to after to the user's text, or returns nil on a conflict. If Merge is nil,
	// texts are merged line by line.
	Merge func(path string, before, mine, after []byte) ([]byte, error)
}

// Merged is a working file with both the user's edits and the change that an Advance brings.
type Merged struct {
	Path     string
	Old, New []byte
}

// PlanAdvance works out an Advance and changes no file. The caller writes the merged files before it calls Run. An edit
// that cannot be merged is left out, so Run will refuse it.
func (c Checkout) PlanAdvance(ctx context.Context, from, to OID, carry Carry) (Advance, []Merged, error) {
	changes, err := c.Trees().Diff(ctx, from, to)
	if err != nil {
		return Advance{}, nil, err
	}
	p := advancePlan{Advance: Advance{From: from, To: to}, in: c, carry: carry, blobs: c.Blobs(ctx)}
	defer p.blobs.Close()
	p.staged, err = c.differingFrom(ctx, from, "--cached", "--ita-invisible-in-index")
	if err != nil {
		return Advance{}, nil, err
	}
	touched, err := c.differingFrom(ctx, from)
	if err != nil {
		return Advance{}, nil, err
	}
	for _, change := range changes {
		_, isStaged := p.staged[change.Path]
		_, isTouched := touched[change.Path]
		switch {
		case carry.Own(change.Path):
			err = p.addOwn(ctx, change)
		case isStaged || isTouched:
			err = p.addEdited(ctx, change)
		}
		if err != nil {
			return Advance{}, nil, err
		}
	}
	return p.Advance, p.merged, nil
}

// differingFrom returns, by path, how the index or the working files may differ from a commit.
func (c Checkout) differingFrom(ctx context.Context, commit OID, options ...string) (map[string]Change, error) {
	records, err := c.Command("diff-index", "--raw", "-z", "--no-renames", "--no-abbrev").With(options...).
		With(string(commit), "--").Records(ctx)
	changes := map[string]Change{}
	for ; len(records) >= 2; records = records[2:] {
		changes[records[1]] = rawChange(records[0], records[1])
	}
	return changes, err
}

type advancePlan struct {
	Advance
	in     Checkout
	carry  Carry
	blobs  *Blobs
	staged map[string]Change
	merged []Merged
}

// add records the index entries that make git skip the path. If restaged is not nil, it is staged there afterwards.
func (p *advancePlan) add(ctx context.Context, change Change, restaged []byte) error {
	entry := change.from
	if staged, isStaged := p.staged[change.Path]; isStaged {
		entry = staged.to
	}
	p.Before = append(p.Before, entry+"\t"+change.Path)
	p.During = append(p.During, change.to+"\t"+change.Path)
	if restaged == nil {
		return nil
	}
	blob, err := p.in.storeBlob(ctx, restaged)
	p.After = append(p.After, fmt.Sprintf("%s %s\t%s", modeOf(entry), blob, change.Path))
	return err
}

func modeOf(entry string) string {
	mode, _, _ := strings.Cut(entry, " ")
	return mode
}

func isPlain(entry string) bool { return strings.HasPrefix(entry, "100") }

func (p *advancePlan) addOwn(ctx context.Context, change Change) error {
	staged, isStaged := p.staged[change.Path]
	if !isStaged || !isPlain(staged.to) {
		return p.add(ctx, change, nil)
	}
	_, text, err := p.blobs.UpTo(staged.After.Blob, limit.Text)
	if err != nil {
		return err
	}
	return p.add(ctx, change, p.carry.Restage(change.Path, text))
}

func (p *advancePlan) addEdited(ctx context.Context, change Change) error {
	file := filepath.Join(p.in.Root, change.Path)
	info, err := os.Lstat(file)
	mergeable := err == nil && info.Mode().IsRegular() && info.Size() <= limit.Text
	if !mergeable || !isPlain(change.from) || modeOf(change.from) != modeOf(change.to) {
		return nil
	}
	var restaged []byte
	if staged, isStaged := p.staged[change.Path]; isStaged && staged.to != change.to {
		restaged, err = p.mergeStaged(ctx, change, staged)
		if restaged == nil {
			return err
		}
	}
	working, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	merged, err := p.merge(ctx, change, working, "--filters", "--path="+change.Path)
	if merged == nil {
		return err
	}
	p.merged = append(p.merged, Merged{Path: change.Path, Old: working, New: merged})
	return p.add(ctx, change, restaged)
}

func (p *advancePlan) mergeStaged(ctx context.Context, change, staged Change) ([]byte, error) {
	if !isPlain(staged.to) {
		return nil, nil
	}
	text, err := p.in.Command("cat-file", "blob", string(staged.After.Blob)).Output(ctx)
	if err != nil {
		return nil, err
	}
	return p.merge(ctx, change, []byte(text), "blob")
}

// merge applies the change to the user's text, or returns nil on a conflict. how holds the arguments with which
// cat-file reads each side.
func (p *advancePlan) merge(ctx context.Context, change Change, mine []byte, how ...string) ([]byte, error) {
	var sides [2][]byte
	for i, blob := range []OID{change.Before.Blob, change.After.Blob} {
		text, err := p.in.Command("cat-file").With(how...).With(string(blob)).Output(ctx)
		if err != nil {
			return nil, err
		}
		sides[i] = []byte(text)
	}
	if p.carry.Merge != nil {
		return p.carry.Merge(change.Path, sides[0], mine, sides[1])
	}
	return p.in.MergeLines(ctx, sides[0], mine, sides[1])
}

// MergeLines applies the change from before to after to the user's text, or returns nil on a conflict.
func (c Checkout) MergeLines(ctx context.Context, before, mine, after []byte) ([]byte, error) {
	merged, clean, err := c.Trees().MergeText(ctx, before, mine, after)
	if !clean {
		return nil, err
	}
	return append([]byte{}, merged...), nil
}

// Run moves the checkout, and fails as FastForward does. The caller must call Settle afterwards, even on an error. If
// hooks is false, git runs none, not even post-merge.
func (a Advance) Run(ctx context.Context, c Checkout, hooks bool) error {
	if err := c.setEntries(ctx, a.During); err != nil {
		return err
	}
	forward := c.forwardCall(a.To)
	if !hooks {
		forward = forward.WithoutHooks()
	}
	return c.fastForward(ctx, forward, a.From, a.To)
}

// Settle puts back what the user had staged, and reports whether the checkout has advanced. If HEAD is neither From nor
// To, the user has moved on, and the index is left alone.
func (a Advance) Settle(ctx context.Context, c Checkout) (advanced bool, err error) {
	head, err := c.Head(ctx)
	switch {
	case err != nil:
		return false, err
	case head.Commit == a.To:
		err = c.setEntries(ctx, a.After)
	case head.Commit == a.From:
		err = c.setEntries(ctx, a.Before)
	}
	return head.Commit != a.From && c.Commits().Contains(ctx, head.Commit, a.To), err
}

func (c Checkout) setEntries(ctx context.Context, entries []string) error {
	if len(entries) == 0 {
		return nil
	}
	return c.Command("update-index", "-z", "--index-info").Paths(entries).WithoutHooks().Run(ctx)
}
