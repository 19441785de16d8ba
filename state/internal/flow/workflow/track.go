package workflow

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/notch/notch/internal/sets"
	"github.com/notch/notch/state/internal/flow/evidence"
)

// Trait is a flag in a task's metadata.
type Trait string

// The traits that can put a task on a track.
const (
	TDDSkip     Trait = "TDDSkip"
	PhaseReview Trait = "PhaseReview"
)

// TrackName names a track. The usual way through the stages has none.
type TrackName string

// Track is an alternative path through the stages. A task takes it if it matches each of When, Roles and Task that is
// set.
type Track struct {
	Name  TrackName `toml:"name"`
	When  Trait     `toml:"when"`
	Roles []string  `toml:"roles"`
	// Task is a pattern of IDs, such as "QUALITY*".
	Task string `toml:"task"`

	First  StageName `toml:"first"`
	Reopen StageName `toml:"reopen"`
	// Pass and Stale override the stages' own Pass and Stale.
	Pass  map[StageName]StageName `toml:"pass"`
	Stale map[StageName]StageName `toml:"stale"`
	// Also lists checks that are added to every stage that has checks.
	Also          []evidence.CheckName `toml:"also"`
	AllowNoChange bool                 `toml:"allow_no_change"`
	AllowNoTests  bool                 `toml:"allow_no_tests"`
	// DocumentsOnly refuses a change to code that the task does not declare.
	DocumentsOnly bool `toml:"documents_only"`
	// Without lists the grades that its reviews leave out.
	Without []string `toml:"without"`
	// Branch and Folder name the task's branch and worktree, with {plan}, {task} and {phase}.
	Branch string `toml:"branch"`
	Folder string `toml:"folder"`

	// Restarts makes the task the review of its phase: it looks at the phase's whole change,
	// and starts over whenever a task of the phase is reopened. The counter says how often.
	Restarts Counter `toml:"restarts"`
	// Judges makes the task a verdict on its context tasks. It works in home and changes nothing.
	Judges bool `toml:"judges"`
	// FollowsCode voids that verdict when a task that builds on the same context lands other code.
	FollowsCode bool `toml:"follows_code"`
	// ApprovalAfter has a person approve what it judged before its dependants start.
	ApprovalAfter bool `toml:"approval_after"`
	// StepsFrom is the file, from the plan's folder, that lists the steps inside the task.
	StepsFrom string `toml:"steps_from"`
}

// Candidate holds the properties of a task that select its track.
type Candidate struct {
	ID, Role string
	Traits   []Trait
}

// called returns the track's name, or for one that has none the trait that it is for.
func (t Track) called() TrackName { return cmp.Or(t.Name, TrackName(t.When)) }

func (t Track) takes(c Candidate) bool {
	named, _ := path.Match(strings.ToLower(cmp.Or(t.Task, "*")), strings.ToLower(c.ID))
	return named && (t.When == "" || slices.Contains(c.Traits, t.When)) &&
		(len(t.Roles) == 0 || sets.ContainsFold(t.Roles, c.Role))
}

// TrackFor returns the first track that takes the task, with the workflow's defaults filled in.
func (w *Workflow) TrackFor(c Candidate) Track {
	return w.track(func(t Track) bool { return t.takes(c) })
}

// TrackNamed is TrackFor by name. An unknown name gives the usual way.
func (w *Workflow) TrackNamed(name TrackName) Track {
	return w.track(func(t Track) bool { return t.called() == name })
}

func (w *Workflow) track(chosen func(Track) bool) Track {
	var track Track
	if i := slices.IndexFunc(w.Tracks, chosen); i >= 0 {
		track = w.Tracks[i]
	}
	track.Name = track.called()
	track.First = cmp.Or(track.First, w.Stages[0].Name)
	track.Reopen = cmp.Or(track.Reopen, w.Reopen, track.First)
	track.Branch = cmp.Or(track.Branch, "impl/{plan}/{task}")
	track.Folder = cmp.Or(track.Folder, "{task}")
	track.AllowNoChange = track.AllowNoChange || track.Judges
	return track
}

// allTracks returns the usual way and every track.
func (w *Workflow) allTracks() []Track {
	tracks := []Track{w.TrackNamed("")}
	for _, track := range w.Tracks {
		tracks = append(tracks, w.TrackNamed(track.called()))
	}
	return tracks
}

// After returns where passing the stage leads on this track.
func (t Track) After(stage *Stage) StageName { return cmp.Or(t.Pass[stage.Name], stage.Pass) }

// OnEdit returns where an edit at the stage leads on this track.
func (t Track) OnEdit(stage *Stage) StageName { return cmp.Or(t.Stale[stage.Name], stage.Stale) }

// ChecksAt returns the checks that the stage runs on this track.
func (t Track) ChecksAt(stage *Stage) []evidence.CheckName {
	if len(stage.Checks) == 0 {
		return nil
	}
	more := sets.Without(t.Also, func(n evidence.CheckName) bool { return slices.Contains(stage.Checks, n) })
	return slices.Concat(stage.Checks, more)
}
