package state

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/journal"
	"github.com/notch/notch/state/internal/plan"
)

// ledger is one plan as it stood at one moment: its text and the journals in flight.
type ledger struct {
	choice
	repo     *Repo
	settings config.Settings
	workflow *flow.Workflow // what a task started now would run

	onDisk []byte
	// text is onDisk with [-] restored on every task that a journal holds; plan is its reading.
	text []byte
	plan *plan.Plan

	journals *journal.Reader
	course   flow.Plan // what the plan's own journal says
	replayed map[plan.ID]flow.Task
	flying   []plan.ID // in flight, in document order
	landing  []plan.ID // landed by a `done` that did not finish
	abroad   []plan.ID // held by other clones
	claims   claimBook
	recorded []plan.ID // whose journals a transaction has added to
	sites    map[plan.ID]site
	waves    map[plan.ID]int // nil until asked for

	said *remarks
}

// remarks outlive a reload, so one command's notes reach its reply.
type remarks struct {
	notes      []string
	dirRemoved bool
}

func (l *ledger) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(l.said.notes, note) {
		l.said.notes = append(l.said.notes, note)
	}
}

// blankLedger has read nothing yet.
func (r *Repo) blankLedger(c choice) *ledger {
	l := &ledger{
		choice: c, repo: r, settings: r.config.For(c.Name), said: &remarks{},
		journals: journal.NewReader(c.Location, r.read), replayed: map[plan.ID]flow.Task{},
	}
	l.journals.Parse = r.memo.Workflow
	return l
}

func (r *Repo) load(c choice) (*ledger, error) {
	l, err := r.blankLedger(c).reload()
	if err == nil {
		l.workflow, err = l.chooseWorkflow()
	}
	return l, err
}

// reload returns the plan as it stands now.
func (l *ledger) reload() (*ledger, error) {
	fresh := l.repo.blankLedger(l.choice)
	fresh.settings, fresh.workflow, fresh.said = l.settings, l.workflow, l.said
	fresh.sites, fresh.claims = fresh.readSites(), fresh.readClaims()
	if err := fresh.readPlan(); err != nil {
		return nil, err
	}
	var err error
	if fresh.course, err = fresh.journals.Plan(); err != nil {
		return nil, err
	}
	return fresh, fresh.readJournalsInFlight()
}

func (l *ledger) readPlan() error {
	// The name goes into prompts, logs and commit messages, where a line of its own could pass for notch's.
	if strings.ContainsFunc(l.File, unicode.IsControl) {
		return fault.New(fault.BadInput, "bad_name", "%q cannot be a plan: its path has a control character", l.File).WithFix("rename that folder or file")
	}
	if err := l.repo.confineAll(stateFiles(l.Location)...); err != nil {
		return err
	}
	info, err := os.Stat(l.repo.path(l.File))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fault.New(fault.BadInput, "unknown_plan", "%s is not in %s. Is another branch checked out there?", l.File, l.repo.home.Root).
			WithFix("git -C %s status", shell.Quote(l.repo.home.Root))
	case err != nil:
		return err
	case !info.Mode().IsRegular() || info.Size() > plan.MaxBytes:
		return fault.New(fault.BadInput, "bad_plan", "%s:1: a plan is a text file of at most 32 MiB", l.File).WithFix("split it into smaller plans")
	}
	if l.onDisk, err = l.repo.read(l.File); err != nil {
		return err
	}
	return l.setText(l.onDisk)
}

func (l *ledger) setText(text []byte) error {
	p, err := l.repo.memo.Plan(text)
	var unreadable *plan.ReadError
	if errors.As(err, &unreadable) {
		return fault.New(fault.BadInput, "bad_plan", "%s:%d: %s", l.File, max(unreadable.Line, 1), unreadable.Problem).WithFix("%s", unreadable.Fix)
	}
	l.text, l.plan = text, p
	return err
}

// readJournalsInFlight replays the tasks that are marked [-] or have a site on
// this machine. The journal outranks a box that was changed by hand.
func (l *ledger) readJournalsInFlight() error {
	var mismarked []plan.ID
	for _, task := range l.plan.Tasks {
		place, known := l.sites[task.ID]
		if task.Mark != plan.InProgress && !known || l.plan.Task(task.ID) != task {
			continue
		}
		state, err := l.state(task.ID)
		switch {
		case err != nil:
			return err
		case state.Proves(task.Title) && (task.Mark == plan.InProgress || place.Home == l.repo.home.Root):
			l.landing = append(l.landing, task.ID)
		case state.InFlight() && !l.holds(task.ID):
			l.abroad = append(l.abroad, task.ID)
		case state.InFlight():
			l.flying = append(l.flying, task.ID)
			if task.Mark != plan.InProgress && !task.Blocked {
				mismarked = append(mismarked, task.ID)
			}
		}
	}
	l.addSeenClaims()
	for _, id := range mismarked {
		l.note("The box of task %s was changed by hand. Its journal says that it is in flight, so it counts as [-].", id)
		if err := l.setText(l.plan.SetMark(id, plan.InProgress)); err != nil {
			return err
		}
	}
	return nil
}

// state replays a task's journal, once.
func (l *ledger) state(id plan.ID) (flow.Task, error) {
	if state, known := l.replayed[id]; known {
		return state, nil
	}
	state, err := l.journals.Task(id)
	if err == nil {
		l.replayed[id] = state
	}
	return state, err
}

// find returns the task that a command names, and what its journal says.
func (l *ledger) find(typed TaskID) (*plan.Task, flow.Task, error) {
	task, err := l.named(typed)
	if err != nil {
		return nil, flow.Task{}, err
	}
	state, err := l.state(task.ID)
	return task, state, err
}

// proves reports whether the journal is that of this task, landed. Under a tick,
// the title may have been touched up since, as long as no other task now has the old one.
func (l *ledger) proves(state flow.Task, task *plan.Task) bool {
	if state.Status != flow.Done || task.Mark != plan.Done || state.Proves(task.Title) {
		return state.Proves(task.Title)
	}
	old := state.Landed.Landing.Title
	const aFewWords = 20
	alike := strings.Contains(task.Title, old) && len(task.Title) <= len(old)+aFewWords || 3*levenshtein.ComputeDistance(old, task.Title) <= len(old)
	return alike && !slices.ContainsFunc(l.plan.Tasks, func(other *plan.Task) bool { return other.Title == old })
}

func (l *ledger) schedule() *plan.Schedule {
	return l.plan.Schedule(plan.Undeclared(l.workflow.Order), l.underWay())
}

// workLeft reports whether a required task is not done.
func (l *ledger) workLeft() bool {
	return len(l.plan.Tasks) > 0 && !l.plan.Complete() || len(l.flying)+len(l.landing) > 0
}

// open reports whether the plan has work left, or owes its gate.
func (l *ledger) open() bool {
	return l.unplanned() || l.workLeft() || l.gateOwed()
}

// dormant reports whether the plan was finished before notch, and owes a gate that nobody has asked for.
func (l *ledger) dormant() bool {
	if l.workLeft() || l.unplanned() || l.course.Workflow != "" || l.course.Gated != nil {
		return false
	}
	definitions, _ := fs.Glob(os.DirFS(l.repo.path(l.JournalDir())), path.Base(journal.DefinitionPath(l.Location, "*")))
	return len(definitions) == 0
}

func (l *ledger) complete() bool { return len(l.plan.Tasks) > 0 && !l.open() }

func (l *ledger) usesWorktrees() bool {
	if l.settings.Worktrees != nil {
		return *l.settings.Worktrees
	}
	return l.workflow.Worktrees
}
