package task

import (
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/internal/typeset"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/plan/insert"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
)

// AddRequest describes a task to add. Only Title is required.
type AddRequest struct {
	Title, Body string
	// After is the task that it follows, as a sibling. Parent is the task that it becomes a subtask of.
	After, Parent reply.TaskID
	DependsOn     []string
	// Files holds paths from the repository's root.
	Files  []string
	Verify string
	// FoundBy is the task whose agent asks, under `notch run`.
	FoundBy reply.TaskID
}

const (
	longestTitle = 1000
	longestBody  = 100_000
	addHelp      = "notch add --help"
)

func badAddition(format string, args ...any) *fault.Error {
	return fault.BadInput(errcode.Usage, format, args...).WithFix(addHelp)
}

func (r AddRequest) requireReadable() error {
	switch {
	case typeset.OneLine(r.Title) == "":
		return badAddition("a task needs a title")
	case utf8.RuneCountInString(r.Title) > longestTitle:
		return badAddition("a title may have 1,000 characters. Put the rest in --body")
	case utf8.RuneCountInString(r.Body) > longestBody:
		return badAddition("a body may have 100,000 characters. Put the rest in a file, and name that")
	case strings.ContainsAny(strings.TrimSpace(r.Verify), "\r\n"):
		return badAddition("--verify takes one line. Join commands with &&, or put them in a script")
	}
	return nil
}

// task converts the request, resolving the tasks that it names to the plan's IDs. The new task has no ID yet.
func (r AddRequest) task(s *store.Snapshot) (task insert.Task, err error) {
	if s.Unplanned() && len(s.Plan.Tasks) > 0 {
		return task, fault.Refused(errcode.Unplanned, "the plan has only goals so far, and a planner writes its tasks").
			WithFix("notch next")
	}
	task = insert.Task{
		Title: typeset.OneLine(r.Title), Body: r.Body, Verify: strings.TrimSpace(r.Verify),
		Steps: slices.Contains(repo.Codes(s.Workflow.Lint), plan.CodeStepCount),
	}
	if task.Steps && task.Verify == "" {
		task.Verify = s.Settings.Checks.Test
	}
	if finder := s.Plan.Task(plan.ID(r.FoundBy)); finder != nil {
		task.FoundBy = finder.ID
		// Without this, agents could keep a run going for ever. An approval stops them sooner.
		if insert.ByAgent(s.Plan, finder) && s.PlanState.Approval == nil {
			task.Blocked = "an added task added it"
		}
	}
	task.Files, err = r.paths(s.Repo)
	if err != nil {
		return task, err
	}
	task.DependsOn, err = r.dependencies(s)
	if err != nil {
		return task, err
	}
	task.After, task.Parent, err = r.place(s)
	return task, err
}

func (r AddRequest) paths(repository *repo.Repo) ([]string, error) {
	var files []string
	for _, typed := range r.Files {
		typed = strings.TrimSpace(typed)
		if typed == "" {
			continue
		}
		file := path.Clean(strings.ReplaceAll(typed, `\`, "/"))
		if !filepath.IsLocal(file) || file == "." {
			return nil, badAddition("--files takes paths from the root of %s, and %q is none",
				repository.Home.Root, typed)
		}
		if strings.HasSuffix(typed, "/") {
			file += "/"
		}
		if !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	return files, nil
}

func (r AddRequest) dependencies(s *store.Snapshot) ([]plan.ID, error) {
	var ids []plan.ID
	for _, typed := range strings.Fields(strings.Join(r.DependsOn, " ")) {
		if strings.EqualFold(typed, "none") || strings.EqualFold(typed, "task") {
			continue
		}
		needed, err := s.Named(reply.TaskID(typed))
		if err != nil {
			return nil, err
		}
		if !slices.Contains(ids, needed.ID) {
			ids = append(ids, needed.ID)
		}
	}
	return ids, nil
}

func (r AddRequest) place(s *store.Snapshot) (after, parent plan.ID, err error) {
	var sibling *plan.Task
	if strings.TrimSpace(string(r.After)) != "" {
		sibling, err = s.Named(r.After)
		if err != nil {
			return "", "", err
		}
		after = sibling.ID
	}
	if strings.TrimSpace(string(r.Parent)) == "" {
		return after, "", nil
	}
	group, err := s.Named(r.Parent)
	switch {
	case err != nil:
		return "", "", err
	case sibling != nil && sibling.Parent != group:
		return "", "", badAddition("task %s is no subtask of %s, so a task cannot follow the one under the other",
			sibling.ID, group.ID)
	}
	return after, group.ID, r.requireCanGroup(s, group)
}

// requireCanGroup refuses to make a parent of a task whose own work or proof would then count for nothing.
func (r AddRequest) requireCanGroup(s *store.Snapshot, task *plan.Task) error {
	state, err := s.TaskState(task.ID)
	if err != nil || task.IsParent() {
		return err
	}
	var why string
	switch {
	case task.Mark == plan.Done:
		why = "it is done"
	case state.Last.Seq > 0, slices.Contains(s.ClaimedElsewhere, task.ID):
		why = "work on it has begun"
	case len(task.Verify)+len(task.Runs()) > 0:
		why = "it has checks of its own"
	default:
		return nil
	}
	r.After, r.Parent = reply.TaskID(task.ID), ""
	return fault.Refused(errcode.IsParent, "task %s cannot take a subtask, since %s, and a parent is never worked on",
		task.ID, why).WithFix("%s", r.command())
}

// command returns the line that makes the request.
func (r AddRequest) command() string {
	words := []string{"notch", "add"}
	for _, flag := range [][2]string{
		{"--after", string(r.After)},
		{"--depends-on", strings.Join(r.DependsOn, ",")},
		{"--files", strings.Join(r.Files, ",")},
		{"--verify", r.Verify},
		{"--body", r.Body},
	} {
		if flag[1] != "" {
			words = append(words, flag[0], flag[1])
		}
	}
	return shell.Join(append(words, "--", typeset.OneLine(r.Title))...)
}

// inserted returns the plan with the task, unless that would give the plan an error, which stops every task.
func inserted(s *store.Snapshot, task insert.Task) (*insert.Result, error) {
	result, err := insert.Into(s.Plan, task)
	if unfit, ok := errors.AsType[*insert.UnfitError](err); ok {
		return nil, explainUnfit(s, unfit.Part)
	}
	if err != nil {
		return nil, reply.InFile(s.File, err)
	}
	had := map[plan.Code]int{}
	for _, problem := range policy.ErrorsOf(s.Workflow, s.Plan) {
		had[problem.Code]++
	}
	for _, problem := range policy.ErrorsOf(s.Workflow, result.Plan) {
		had[problem.Code]--
		if had[problem.Code] < 0 {
			return nil, fault.BadInput(errcode.PlanError, "nothing was added, since the plan would have an error: %s",
				problem.Message).WithFix(addHelp)
		}
	}
	return result, nil
}

func explainUnfit(s *store.Snapshot, part insert.Part) error {
	switch part {
	case insert.ItsCommand:
		return badAddition("the plan would not run --verify as it is given. " +
			"A check may not commit or push, and a script is written as ./check.py")
	case insert.ItsFiles:
		return badAddition("the plan would not read --files as they are given. Name their folder instead, as in src/")
	default:
		return fault.Refused(errcode.BadPlan, "a task written there would not be read back with the same %s, "+
			"or would change how the others are read. Write it into %s by hand", part, s.File).WithFix("notch lint")
	}
}
