package git

import (
	"context"
	"slices"
	"strings"
)

// Formerly returns the commits that were on a branch's own line of history and have left it, as far as its reflog
// knows.
func (r Refs) Formerly(ctx context.Context, branch Head) ([]OID, error) {
	moves, err := r.moves(ctx, branch.Branch)
	if err != nil || len(moves) == 0 {
		return nil, err
	}
	revisions := []string{"^" + string(branch.Commit)}
	for _, m := range moves {
		revisions = append(revisions, string(m.to))
	}
	out, err := r.in.Command("rev-list", "--first-parent", "--ignore-missing", "--stdin").
		input(strings.Join(revisions, "\n") + "\n").Output(ctx)
	return oids(out), err
}

// Authored is the commits that were written on a branch, and not just brought to it.
type Authored struct {
	// Made are new work.
	Made []OID
	// Replayed holds the last commit that each rebase wrote.
	Replayed []OID
}

// Authored returns what was written on a branch, as far as its reflog knows.
func (r Refs) Authored(ctx context.Context, branch string) (Authored, error) {
	moves, err := r.moves(ctx, branch)
	var authored Authored
	for _, m := range moves {
		switch {
		case m.madeCommit():
			authored.Made = append(authored.Made, m.to)
		case m.replayedCommit():
			authored.Replayed = append(authored.Replayed, m.to)
		}
	}
	return authored, err
}

// move is one entry of a reflog: where a branch went, and git's words for why.
type move struct {
	to  OID
	why string
}

func (m move) madeCommit() bool {
	action, _, _ := strings.Cut(m.why, ": ")
	command, _, _ := strings.Cut(action, " ")
	return slices.Contains([]string{"commit", "cherry-pick", "revert", "am"}, command)
}

func (m move) replayedCommit() bool {
	action, detail, _ := strings.Cut(m.why, ": ")
	// A rebase with nothing to replay ends on the commit that it moves onto.
	return strings.HasSuffix(action, "(finish)") && !strings.HasSuffix(detail, string(m.to))
}

// reflogDepth bounds how many moves of a branch are read.
const reflogDepth = "2000"

// moves is empty for a branch with no reflog.
func (r Refs) moves(ctx context.Context, branch string) ([]move, error) {
	return r.reflog(ctx, "refs/heads/"+branch)
}

func (r Refs) reflog(ctx context.Context, ref string) ([]move, error) {
	out, err := r.in.Command("log", "--walk-reflogs", "--ignore-missing", "--no-show-signature", "--format=%H %gs",
		"--max-count="+reflogDepth, ref, "--").Output(ctx)
	var moves []move
	for line := range strings.Lines(out) {
		to, why, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		moves = append(moves, move{to: OID(to), why: why})
	}
	return moves, err
}
