// Package doctor owns `notch doctor`: finding what is wrong with an installation, and the repairs that lose nothing.
package doctor

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store/lookup"
)

// DefaultIdle is the usual DoctorRequest.Idle.
const DefaultIdle = 24 * time.Hour

// DoctorRequest examines an installation.
type DoctorRequest struct {
	// Fix makes the repairs that lose nothing.
	Fix bool
	// Checks also runs each check once, in a check tree.
	Checks bool
	// Idle is how long a claim may show no sign of work. Zero names every claim.
	Idle time.Duration
	// Hooks examines the git hooks, and repairs them under Fix. It is passed in because package hooks imports this one.
	// It may be nil.
	Hooks func() ([]Problem, error)
}

// DoctorResult is what Examine found. An error that was not fixed makes it a failure; a warning does not.
type DoctorResult struct {
	reply.Assessment
	Git string `json:"git"`
	// Plans and InFlight count what was examined.
	Plans    int `json:"plans_read"`
	InFlight int `json:"in_flight"`
	// Problems has the errors first, and what was fixed last.
	Problems []Problem `json:"problems"`
	// Checks holds the results of the checks, if they were asked for.
	Checks []reply.Check `json:"checks,omitempty"`
}

// Problem is one thing that is wrong with an installation.
type Problem struct {
	Severity reply.Severity `json:"severity"`
	Code     errcode.Code   `json:"code"`
	Plan     string         `json:"plan,omitempty"`
	Task     reply.TaskID   `json:"task,omitempty"`
	Message  string         `json:"message"`
	Fix      string         `json:"fix"`
	// Lines are those that Fix asks a person to add to a file.
	Lines []string `json:"lines,omitempty"`
	// Fixable is true of what `doctor --fix` repairs; Fixed, of what it has.
	Fixable bool `json:"fixable"`
	Fixed   bool `json:"fixed"`
}

const doctorFix = "notch doctor --fix"

// examination is one run of Examine.
type examination struct {
	*DoctorResult
	repo    *repo.Repo
	request DoctorRequest
	head    git.Head
	// unproven counts the ticks that have no journal and were not adopted.
	unproven int
}

// Examine checks git, notch.toml, the checks, the hooks, the plans and the worktrees. It runs the repository's commands
// only if request.Checks is set. Anything that it cannot read is reported as a problem, and it carries on.
func Examine(ctx context.Context, r *repo.Repo, request DoctorRequest) (*DoctorResult, error) {
	if request.Idle < 0 {
		refusal := fault.BadInput(errcode.Usage, "--idle is a length of time, such as 90m or 48h")
		return nil, reply.Explain(refusal.WithFix("notch doctor --help"))
	}
	if r.Options.Plan != "" && r.ConfigErr == nil {
		// A wrong --plan is a usage error, not a problem with the installation.
		if _, err := lookup.Choices(r); err != nil {
			return nil, reply.Explain(err)
		}
	}
	e := &examination{DoctorResult: &DoctorResult{Problems: []Problem{}}, repo: r, request: request}
	if err := e.requireGit(ctx); err != nil {
		e.failOn(err)
	} else {
		e.examineAll(ctx)
	}
	if err := ctx.Err(); err != nil {
		return nil, reply.Explain(err)
	}
	e.conclude()
	return e.DoctorResult, nil
}

func (e *examination) examineAll(ctx context.Context) {
	e.examineGit(ctx)
	e.examineConfig(ctx)
	if e.repo.HasConfig && e.request.Hooks != nil {
		problems, err := e.request.Hooks()
		e.Problems = append(e.Problems, problems...)
		e.failOn(err)
	}
	if e.repo.ConfigErr == nil {
		snapshots := e.examinePlans(ctx)
		e.examineChecks(ctx, snapshots)
		e.examineWorktrees(ctx, snapshots)
	}
	e.examineCache()
	e.examineKept()
}

func errorProblem(code errcode.Code, message, fix string) Problem {
	return Problem{Severity: reply.SeverityError, Code: code, Message: message, Fix: fix}
}

func warning(code errcode.Code, message, fix string) Problem {
	return Problem{Severity: reply.SeverityWarning, Code: code, Message: message, Fix: fix}
}

// failOn adds the error, if there is one, as a problem that fails the examination.
func (e *examination) failOn(err error) {
	if err != nil {
		explained := reply.Explain(err)
		e.add(errorProblem(explained.Code, explained.Message, explained.Fix))
	}
}

// warnOn adds the error, if there is one, as a warning.
func (e *examination) warnOn(err error) {
	if err != nil {
		explained := reply.Explain(err)
		e.add(warning(explained.Code, explained.Message, explained.Fix))
	}
}

func (e *examination) add(p Problem) {
	if !slices.ContainsFunc(e.Problems, func(known Problem) bool { return known.Message == p.Message }) {
		e.Problems = append(e.Problems, p)
	}
}

// addFixable adds a problem that repair puts right without losing anything.
func (e *examination) addFixable(p Problem, repair func() error) {
	p.Fixable = true
	p.Fix = doctorFix
	if e.request.Fix {
		if err := repair(); err != nil {
			explained := reply.Explain(err)
			p.Fixable = false
			p.Message += ". It could not be repaired: " + explained.Message
			p.Fix = explained.Fix
		}
		p.Fixed = p.Fixable
	}
	e.add(p)
}

func (p Problem) rank() int {
	switch {
	case p.Fixed:
		return 2
	case p.Severity == reply.SeverityWarning:
		return 1
	}
	return 0
}

func (e *examination) conclude() {
	slices.SortStableFunc(e.Problems, func(a, b Problem) int { return a.rank() - b.rank() })
	if e.unproven > 0 {
		const note = "Ticks with no journal: %d. " +
			"`notch audit` tells those from before notch from those made by hand since."
		e.Notes = append(e.Notes, fmt.Sprintf(note, e.unproven))
	}
	errs := 0
	e.Next = []string{"notch status"}
	for _, p := range e.Problems {
		if p.rank() == 0 {
			errs++
		}
		if p.Fixable && !p.Fixed {
			e.Next[0] = doctorFix
		}
	}
	if errs > 0 {
		first := e.Problems[0]
		refusal := fault.Refused(first.Code, "errors in this installation: %d", errs).WithFix("%s", first.Fix)
		e.Failure = reply.Explain(refusal)
		e.Next = nil
	}
}
