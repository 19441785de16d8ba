package audit

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/git/revisions"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/history"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/proofpage"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store/lookup"
	"github.com/notch/notch/state/internal/trial"
)

// AuditRequest says which commits to audit, and what to require of them.
type AuditRequest struct {
	// Range is BASE..TIP or one commit, as git reads it. Empty means HEAD's whole history.
	Range string
	// Rerun runs the checks afresh on the tip, all but those in Skip.
	Rerun bool
	Skip  []reply.Gate
	// Require is the weakest label that a tick of the range may have. Empty allows any.
	Require reply.Proof
	// BaseChecks has a rerun also run the checks that the range changes or removes, as they were before it.
	BaseChecks bool
	// WithProof has the result list the range's ticks, for ProofPage.
	WithProof bool
}

func (request AuditRequest) validate() error {
	if len(request.Skip) > 0 && !request.Rerun {
		return fault.BadInput(errcode.Usage, "--skip goes with --rerun").WithFix("notch audit --help")
	}
	if request.BaseChecks && !request.Rerun {
		return fault.BadInput(errcode.Usage, "--base-checks goes with --rerun").WithFix("notch audit --help")
	}
	return nil
}

// AuditResult is what a range of commits shows.
type AuditResult struct {
	reply.Assessment
	// Tip is empty when there is no notch.toml, so that only the working files were read.
	Tip string `json:"tip,omitempty"`
	// Commits counts the range; Judged, those that change a governed plan's state.
	Commits int `json:"commits"`
	Judged  int `json:"judged"`
	// Violations are those still present at the tip; Settled are those resolved since. Both are oldest first.
	Violations []CommitViolation `json:"violations"`
	Settled    []CommitViolation `json:"settled"`
	Ticks      TickCounts        `json:"ticks"`
	Plans      []AuditedPlan     `json:"plans"`
	Checks     []reply.Check     `json:"checks,omitempty"`
	Weak       []WeakTick        `json:"weak_ticks,omitempty"`
	// Unwitnessed is filled by a rerun, and fails nothing.
	Unwitnessed []Unwitnessed `json:"witnesses_gone,omitempty"`
	// Proof holds the plans that the range changes, and Moved holds their paths.
	Proof proofpage.Page `json:"-"`
	Moved []string       `json:"-"`
}

// Settlement says how a CommitViolation was resolved: adopted, taken_back, earned, repaired, accepted or harmless.
type Settlement string

// CommitViolation is a rule that one commit broke.
type CommitViolation struct {
	reply.Violation
	Commit  string `json:"commit"`
	Subject string `json:"subject"`
	Author  string `json:"author"`
	// Task is the task that was ticked without proof.
	Task    reply.TaskID `json:"task,omitempty"`
	Settled Settlement   `json:"settled,omitempty"`
}

// Run judges each commit of a range that touches a plan, and sums up the ticks at its tip. It needs no
// hook, and nothing that a fresh clone lacks. Where notch was never used it sums up the working files.
func Run(ctx context.Context, r *repo.Repo, request AuditRequest) (*AuditResult, error) {
	result := &AuditResult{Violations: []CommitViolation{}, Settled: []CommitViolation{}, Plans: []AuditedPlan{}}
	if err := runInto(ctx, r, request, result); err != nil {
		return nil, reply.Explain(err)
	}
	return result, nil
}

func runInto(ctx context.Context, r *repo.Repo, request AuditRequest, result *AuditResult) error {
	if err := request.validate(); err != nil {
		return err
	}
	required, err := requiredLabel(request.Require)
	if err != nil {
		return err
	}
	request.Require = required
	if request.Range == "" && !request.Rerun && required == "" && !everUsed(ctx, r) {
		result.Next = []string{wayToCommittedConfig(r)}
		result.Notes = []string{"No commit was judged: there is no committed " + config.FileName + "."}
		return result.countWorkingFiles(ctx, r)
	}
	if err := r.RequireGit(ctx); err != nil {
		return err
	}
	span, err := revisions.ParseRange(ctx, r.Here, cmp.Or(request.Range, "HEAD"))
	if err != nil {
		return err
	}
	objects, err := revisions.Open(ctx, r.Here)
	if err != nil {
		return err
	}
	defer objects.Close()
	run := &auditRun{AuditResult: result, repo: r, request: request, objects: objects, span: span}
	return run.run(ctx)
}

// everUsed reports whether HEAD exists, and there is a notch.toml in it or in the working tree.
func everUsed(ctx context.Context, r *repo.Repo) bool {
	if !r.InGit {
		return false
	}
	name := "HEAD:" + config.FileName
	if r.HasConfig {
		name = "HEAD"
	}
	_, found, err := r.Here.Refs().Resolve(ctx, name)
	return found || err != nil
}

func wayToCommittedConfig(r *repo.Repo) string {
	if !r.HasConfig || !r.InGit {
		return "notch init"
	}
	return "git add :/" + config.FileName + " && git commit -m 'Set up notch'"
}

// auditRun is one audit of a range.
type auditRun struct {
	*AuditResult
	repo    *repo.Repo
	request AuditRequest
	objects *revisions.Reader
	span    revisions.Range

	tip    *revisions.Revision
	config *config.Config // the tip's; nil when it has none
	// before is the config at the start of the range, or nil. Only a rerun and the proof page read it.
	before *config.Config
	plans  []plan.Location
	report *history.Report
	// ungoverned holds the plans that the range has changed, and that only the config before it governs.
	ungoverned []string
	// rerunning is nil unless the checks are run again.
	rerunning *trial.Rerun
}

func (a *auditRun) run(ctx context.Context) (err error) {
	a.tip, err = a.objects.Commit(a.span.Tip)
	if err != nil {
		return err
	}
	a.config, err = committedConfig(a.tip)
	if err != nil {
		return err
	}
	wanted, err := a.choosePlans()
	if err != nil {
		return err
	}
	a.report, err = history.Judge(ctx, history.Request{
		Checkout: a.repo.Here, Objects: a.objects, Range: a.span, Wanted: wanted,
		Proven: func(s *history.Snapshot, task *plan.Task) bool {
			return tickOf(s, task).Log != ""
		},
	})
	if err != nil {
		return err
	}
	a.Tip = string(a.tip.ID)
	a.Commits = a.report.Commits
	a.Judged = a.report.Judged
	a.Next = []string{"notch status"}
	if a.Commits == 0 {
		a.Notes = append(a.Notes, "The range is empty: its base already holds its tip.")
	}
	a.listFaults(a.report.Faults)
	if err := a.tally(ctx); err != nil {
		return err
	}
	if a.request.Require != "" {
		if err := a.findWeakTicks(ctx); err != nil {
			return err
		}
	}
	if a.request.WithProof {
		if err := a.collectProof(ctx); err != nil {
			return err
		}
	}
	if a.request.Rerun {
		if err := a.rerun(ctx); err != nil {
			return err
		}
	}
	if refusal := a.refusal(); refusal != nil {
		a.Failure = reply.Explain(refusal)
		a.Next = nil
	}
	return nil
}

// committedConfig returns nil for a commit that has no notch.toml.
func committedConfig(commit *revisions.Revision) (*config.Config, error) {
	data, err := commit.Files.Read(config.FileName)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	parsed, err := config.Parse(data)
	if err != nil {
		e := reply.Explain(err)
		e.Message = "as commit " + commit.ID.Short() + " has it, " + e.Message
		return nil, e
	}
	return parsed, nil
}

// choosePlans finds the plans at the tip, and returns a filter for the plans that were asked for.
func (a *auditRun) choosePlans() (wanted func(plan.Location) bool, err error) {
	patterns := a.repo.Patterns()
	if a.config != nil {
		patterns = history.Patterns(a.config)
	}
	a.plans, err = plan.Discover(a.tip.Files, patterns)
	if err != nil {
		return nil, err
	}
	if a.repo.Options.Plan == "" {
		return func(plan.Location) bool { return true }, nil
	}
	named, err := lookup.Locate(a.repo, a.repo.Options.Plan, a.plans)
	if err != nil {
		return nil, err
	}
	if !slices.Contains(a.plans, named) {
		a.Notes = append(a.Notes, named.File+" is not a governed plan of the tip.")
	}
	a.plans = []plan.Location{named}
	a.Plan = named.Name
	return func(l plan.Location) bool { return l == named }, nil
}

func (a *auditRun) listFaults(faults []*history.Fault) {
	for _, f := range faults {
		violation := CommitViolation{
			Violation: reply.Violation{
				Rule: int(f.Rule), Code: f.Code, File: f.File, Line: f.Line, Message: f.Message, Fix: f.Fix,
			},
			Commit: string(f.Commit.ID), Subject: f.Commit.Subject, Author: f.Commit.Author,
			Task: reply.TaskID(f.Task), Settled: Settlement(f.Settled),
		}
		if f.Settled == "" {
			a.Violations = append(a.Violations, violation)
		} else {
			violation.Fix = ""
			a.Settled = append(a.Settled, violation)
		}
	}
}

func (a *auditRun) tally(ctx context.Context) error {
	if a.config == nil {
		a.Notes = append(a.Notes, "The tip has no "+config.FileName+", and only commits that have one are judged.")
		a.Next[0] = wayToCommittedConfig(a.repo)
		if a.request.Range == "" {
			return a.countWorkingFiles(ctx, a.repo)
		}
	}
	for _, location := range a.plans {
		s, err := history.Load(location, a.tip.Files)
		if err != nil {
			return err
		}
		if err := a.count(s, a.tip.Files, location.LogDir()); err != nil {
			return err
		}
	}
	return nil
}

// refusal returns why the audit fails, or nil. Where a person could accept the first violation, it notes how.
func (a *auditRun) refusal() *fault.Error {
	if len(a.Violations) == 0 {
		if failed := a.failedCheck(); failed != nil {
			return failed
		}
		if len(a.ungoverned) > 0 {
			return fault.Refused(errcode.UngovernedPlan,
				"the range changes %s, and also takes that out of `plans` in %s, "+
					"so that the change is not judged. Put the pattern back, and commit",
				prose.SomeOf(a.ungoverned), config.FileName).WithFix("notch audit")
		}
		if owed := a.owedRefusal(); owed != nil {
			return owed
		}
		return a.weakRefusal()
	}
	var commits []string
	for _, v := range a.Violations {
		commits = append(commits, git.OID(v.Commit).Short())
	}
	first := a.Violations[0]
	accept := history.AcceptCommand(git.OID(first.Commit))
	if first.Task == "" && first.Fix != accept {
		a.Notes = append(a.Notes, "If a change was meant, a person can accept it: "+accept)
	}
	return fault.Refused(first.Code, "commits that break the plan's rules: %s", prose.SomeOf(slices.Compact(commits))).
		WithFix("%s", first.Fix)
}

func (a *auditRun) failedCheck() *fault.Error {
	for _, c := range a.Checks {
		if c.Outcome != reply.OutcomePassed {
			return fault.Refused(errcode.CheckFailed,
				"check %s does not pass on a fresh checkout of %s", c.Name, a.tip.ID.Short()).
				WithFix("mend what it names and commit, then: notch audit --rerun")
		}
	}
	return nil
}
