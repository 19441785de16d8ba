package audit

import (
	"context"
	"io/fs"
	"path"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/history"
	"github.com/notch/notch/state/internal/journal"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/search"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/store/lookup"
)

// TickCounts counts ticked tasks. Parents are not counted.
type TickCounts struct {
	Total int `json:"total"`
	// ProofCounts add up to Total.
	reply.ProofCounts
	// Adopted counts the unproven ticks that a person has put on record; NoLog, those with no implementation log.
	Adopted int `json:"adopted"`
	NoLog   int `json:"no_log"`
}

// AuditedPlan sums up one plan's ticks.
type AuditedPlan struct {
	Name  string     `json:"name"`
	File  string     `json:"file"`
	Ticks TickCounts `json:"ticks"`
	// Tasks holds the ticks that are less than checked.
	Tasks []Tick `json:"tasks"`
}

// Tick is a ticked task and its proof.
type Tick struct {
	ID      reply.TaskID   `json:"id"`
	Title   string         `json:"title"`
	Line    int            `json:"line"`
	Proof   reply.Proof    `json:"proof"`
	Adopted bool           `json:"adopted,omitempty"`
	Waivers []reply.Waiver `json:"waivers,omitempty"`
	// Log is empty when the task has none. Under an unproven tick, it may be another tool's.
	Log string `json:"log"`
}

func (t *TickCounts) add(tick Tick) {
	t.Total++
	t.AddTick(tick.Proof)
	if tick.Adopted {
		t.Adopted++
	}
	if tick.Log == "" {
		t.NoLog++
	}
}

// tickOf gives a tick the same label that `status` would.
func tickOf(s *history.Snapshot, task *plan.Task) Tick {
	tick := Tick{ID: reply.TaskID(task.ID), Title: task.Title, Line: task.Line, Proof: reply.ProofUnproven}
	state := s.State(task)
	if state.Status == flow.Done {
		log := store.LogPath(s.Location, state)
		if s.Has(log) {
			tick.Log = log
			tick.Waivers = reply.WaiversOf(state)
			tick.Proof = reply.Proof(state.Label())
		}
	}
	tick.Adopted = tick.Proof == reply.ProofUnproven && s.PlanState.Adopted(state, task.Digest())
	return tick
}

// countWorkingFiles counts the ticks of the plans on disk. It is used when no commit has a notch.toml.
func (a *AuditResult) countWorkingFiles(ctx context.Context, r *repo.Repo) error {
	choices, err := lookup.Choices(r)
	if r.InGit && !r.HasConfig && r.Options.Plan == "" {
		choices, err = detectedChoices(ctx, r, err)
	}
	if err != nil {
		return err
	}
	for _, c := range choices {
		if err := r.ConfineAll(repo.StateFiles(c.Location)...); err != nil {
			return err
		}
		s, err := history.LoadFrom(c.Location, r.Read, r.Confined(c.JournalDir()))
		if err != nil {
			return err
		}
		if err := a.count(s, r.Confined(c.LogDir()), "."); err != nil {
			return err
		}
	}
	return nil
}

// detectedChoices returns the plans that `init` would find, including those in subfolders. If there are none, it
// returns the error none.
func detectedChoices(ctx context.Context, r *repo.Repo, none error) ([]store.Choice, error) {
	patterns, err := lookup.DetectPlans(ctx, r)
	if err != nil {
		return nil, err
	}
	if len(patterns) == 0 {
		return nil, none
	}
	locations, err := r.Discover(patterns...)
	choices := make([]store.Choice, len(locations))
	for i, location := range locations {
		choices[i].Location = location
	}
	return choices, err
}

// count adds a plan's ticks to the result. The plan's logs are in the given folder of files.
func (a *AuditResult) count(s *history.Snapshot, files fs.FS, folder string) (err error) {
	location := s.Location
	if s.Unreadable != nil {
		a.Notes = append(a.Notes, "The ticks of "+location.File+" are not counted: "+s.Unreadable.Error()+".")
	}
	audited := AuditedPlan{Name: location.Name, File: location.File, Tasks: []Tick{}}
	var logs map[*plan.Task]string
	for _, task := range s.Plan.Tasks {
		if task.Mark != plan.Done || task.IsParent() {
			continue
		}
		tick := tickOf(s, task)
		if tick.Log == "" {
			if _, err := s.Journals.Task(task.ID); journal.IsNewer(err) {
				return err
			}
			if logs == nil {
				logs, err = logsByTask(s, files, folder)
				if err != nil {
					return err
				}
			}
			tick.Log = logs[task]
		}
		audited.Ticks.add(tick)
		a.Ticks.add(tick)
		if tick.Proof.Below(reply.ProofChecked) {
			audited.Tasks = append(audited.Tasks, tick)
		}
	}
	a.Plans = append(a.Plans, audited)
	return nil
}

// logsByTask finds a log for each task that has one, whoever wrote it.
func logsByTask(s *history.Snapshot, files fs.FS, folder string) (map[*plan.Task]string, error) {
	logs, err := search.Read(files, []string{folder})
	byTask := map[*plan.Task]string{}
	for _, log := range logs {
		if log.Task != "" {
			name, _ := disk.Within(folder, log.File)
			byTask[s.Plan.Find(log.Task)] = path.Join(s.LogDir(), name)
		}
	}
	return byTask, err
}
