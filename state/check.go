package state

import (
	"cmp"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/invariant"
)

// Violation is one broken invariant.
type Violation struct {
	Rule    int    `json:"rule"`
	Code    Code   `json:"code"`
	File    string `json:"file"`
	Line    int    `json:"line"`
	Message string `json:"message"`
	Fix     string `json:"fix"`
}

// refuseViolations fails with the code and the fix of the first violation.
func refuseViolations(context string, found []invariant.Violation) *Error {
	violations := make([]Violation, len(found))
	for i, v := range found {
		violations[i] = Violation{Rule: int(v.Rule), Code: v.Code, File: v.File, Line: v.Line, Message: v.Message, Fix: v.Fix}
	}
	first, exit := found[0], fault.Refused
	if first.Code == invariant.BadJournal || first.Code == invariant.BadPlan {
		exit = fault.BadInput
	}
	return detailed(fault.New(exit, first.Code, "%s:\n%s", context, first).WithFix("%s", first.Fix), ErrorDetails{Violations: violations})
}

// HookScope is what the hooks watch over.
type HookScope struct {
	// Root is the checkout that keeps state.
	Root string
	// Patterns match the files of the governed plans.
	Patterns []string
	// Governed is false without a notch.toml, when the hooks let everything pass.
	Governed bool
}

// HookScope returns what the hooks watch over.
func (r *Repo) HookScope() HookScope {
	return HookScope{Root: r.home.Root, Patterns: r.patterns(), Governed: r.hasConfig}
}

// CheckRequest says how what is staged will be committed.
type CheckRequest struct {
	// Amend has it judged against HEAD's parents. A hook finds that out by itself.
	Amend bool
	// OnlyPickOrRevert lets any commit pass but those of a cherry-pick or a revert.
	OnlyPickOrRevert bool
}

// CheckResult says that what is staged breaks no invariant.
type CheckResult struct {
	Reply
	// Plans holds the files of the plans whose state the commit changes.
	Plans []string `json:"plans"`
}

// Check judges what is staged, in the index that GIT_INDEX_FILE names if it is
// set. It runs nothing from the repository and writes nothing. A broken
// invariant is an error, with every violation in its details.
func (r *Repo) Check(request CheckRequest) (*CheckResult, error) {
	clearance := &CheckResult{Reply: Reply{Next: []string{"git commit"}}, Plans: []string{}}
	if request.Amend {
		clearance.Next[0] += " --amend"
	}
	if err := r.requireRepository(); err != nil {
		return nil, explain(err)
	}
	blobs := r.here.Blobs()
	defer blobs.Close()
	p, err := r.staged(blobs, request.Amend || git.FindCaller().Amends())
	if err != nil {
		return nil, explain(err)
	}
	if request.OnlyPickOrRevert && (p.copying.Picked == "" && !p.copying.Reverts || p.rebasing) {
		return clearance, nil
	}
	if !p.governs() {
		clearance.Notes = []string{"There is no notch.toml, so no plan is governed."}
		return clearance, nil
	}
	violations, err := p.handLanded(nil)
	if err == nil && len(violations) == 0 {
		violations, err = p.judge(clearance)
	}
	if err != nil {
		return nil, explain(err)
	}
	if len(violations) == 0 {
		return clearance, nil
	}
	context := "this commit breaks the plan's rules"
	if p.copying.Reverts {
		// git has staged the revert by now, and keeps nothing that `git revert --abort` needs.
		context, violations[0].Fix = "this revert breaks the plan's rules", "git reset --merge"
		if violations[0].Rule == invariant.RecordsOnlyGrow {
			context += " (to undo a task, revert its code alone and run `notch reopen`)"
		}
	}
	return nil, refuseViolations(context, violations)
}

// staged returns the commit that is about to be made.
func (r *Repo) staged(blobs *git.Blobs, amend bool) (*proposal, error) {
	head, err := r.here.Head()
	if err != nil {
		return nil, err
	}
	p := &proposal{repo: r, blobs: blobs, branch: head.Branch, tip: head.Commit, checkedOut: true, rebasing: r.here.Operation() == git.Rebase}
	if amend && head.Commit != "" {
		replaced, err := r.here.Node(head.Commit)
		if err != nil {
			return nil, err
		}
		return p, p.follow(replaced.Parents)
	}
	merging, mergeErr := r.here.Merging()
	if p.copying, err = r.here.Copying(); cmp.Or(mergeErr, err) != nil {
		return nil, cmp.Or(mergeErr, err)
	}
	return p, p.follow(append([]git.OID{head.Commit}, merging...))
}
