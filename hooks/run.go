package hooks

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/notch/notch/state"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/guard"
)

// Run judges what git is about to do when it calls the hook, given the hook's arguments and input.
func Run(ctx context.Context, repo *state.Repo, name Name, args []string, input io.Reader) (*guard.CheckResult, error) {
	switch name {
	case PreCommit, PreMergeCommit:
		return guard.Check(ctx, repo.Core, guard.CheckRequest{})
	case PrepareCommitMsg:
		// --no-verify does not skip this hook, so it judges only the commits that no other hook sees.
		return guard.Check(ctx, repo.Core, guard.CheckRequest{OnlyPickOrRevert: true})
	case ReferenceTransaction:
		if len(args) > 0 && args[0] != "prepared" {
			return guard.CheckMoves(ctx, repo.Core, nil)
		}
		moves, err := readMoves(input)
		if err != nil {
			return nil, err
		}
		return guard.CheckMoves(ctx, repo.Core, moves)
	}
	return nil, usage(fmt.Sprintf("notch has no %q hook. It has %v", name, names()))
}

// readMoves reads git's lines of `OLD NEW REF`, and keeps those that give a branch a commit.
func readMoves(input io.Reader) ([]guard.BranchMove, error) {
	var moves []guard.BranchMove
	lines := bufio.NewScanner(input)
	for lines.Scan() {
		if lines.Text() == "" {
			continue
		}
		fields := strings.Split(lines.Text(), " ")
		if len(fields) != 3 {
			return nil, usage(fmt.Sprintf("the %s hook reads lines of OLD NEW REF, and not %q",
				ReferenceTransaction, lines.Text()))
		}
		branch, isBranch := strings.CutPrefix(fields[2], "refs/heads/")
		if to := fields[1]; isBranch && strings.Trim(to, "0") != "" && !strings.HasPrefix(to, "ref:") {
			moves = append(moves, guard.BranchMove{Branch: branch, To: to})
		}
	}
	if err := lines.Err(); err != nil {
		return nil, explain(err, errcode.Failed)
	}
	return moves, nil
}

func usage(message string) error {
	return &state.Error{Exit: state.ExitBadInput, Code: errcode.Usage, Message: message, Fix: "notch hooks run --help"}
}
