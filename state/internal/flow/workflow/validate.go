package workflow

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/notch/notch/state/errcode"
)

// validator asks whether a definition is sound.
type validator struct{ *Workflow }

// maxStages bounds the cost of validation, which follows every route on every track.
const maxStages = 64

func (w validator) tooLarge() bool { return max(len(w.Stages), len(w.Tracks)) > maxStages }

// faults returns what keeps the engine from running the definition. If there is none, every route ends at a stage, and
// on every track a task passes a gate before it lands.
func (w validator) faults() []error {
	switch {
	case w.Format != definitionFormat:
		return []error{fmt.Errorf("it must say format = %d", definitionFormat)}
	case len(w.Stages) == 0:
		return []error{errors.New("it has no [[stage]]")}
	case w.tooLarge():
		return []error{fmt.Errorf("it may have %d stages, and as many tracks", maxStages)}
	}
	var faults []error
	add := func(where string, err error) {
		if err != nil {
			faults = append(faults, fmt.Errorf("%s%w", where, err))
		}
	}
	add("", w.validateTop())
	for i := range w.Stages {
		add(fmt.Sprintf("stage %q: ", w.Stages[i].Name), w.validateStage(&w.Stages[i]))
	}
	for i, track := range w.Tracks {
		add(fmt.Sprintf("track %s: ", cmp.Or(string(track.called()), fmt.Sprint(i+1))), w.validateSelector(i))
	}
	if len(faults) > 0 {
		return faults
	}
	for _, track := range w.allTracks() {
		where := ""
		if track.Name != "" {
			where = fmt.Sprintf("track %s: ", track.Name)
		}
		add(where, w.validateTrack(track))
	}
	return faults
}

func (w validator) validateTop() error {
	switch {
	case w.Name == "":
		return errors.New("it has no name")
	case w.Order != "document" && w.Order != "phase":
		return fmt.Errorf(`order is %q; it must be "document" or "phase"`, w.Order)
	case w.Land != "" && w.Land != Squash && w.Land != Merge:
		return fmt.Errorf("land is %q; it must be %q or %q", w.Land, Squash, Merge)
	}
	for _, spec := range w.Artifacts {
		if err := spec.Validate(); err != nil {
			return err
		}
	}
	if err := validChecks(w.Gate); err != nil {
		return fmt.Errorf("gate: %w", err)
	}
	review := w.GateReview
	if review == nil {
		return nil
	}
	rubric := review.Rubric
	namesTasks := rubric != nil && rubric.Tag != "" && rubric.Scores == nil && len(rubric.Experts) == 0
	if len(w.Gate) == 0 || review.Counter == "" || !namesTasks {
		return errors.New("gate_review needs a gate, a counter, " +
			"and a rubric without scores or experts whose tag is the key of the task at fault")
	}
	if err := w.requireCounter(review.Counter); err != nil {
		return err
	}
	return validateRubric(rubric)
}

func (w validator) validateSelector(i int) error {
	track := w.Tracks[i]
	sameName := func(t Track) bool { return t.called() == track.called() }
	_, badPattern := path.Match(track.Task, "")
	switch {
	case track.When != "" && track.When != TDDSkip && track.When != PhaseReview:
		return fmt.Errorf("when is %q; it must be %q or %q", track.When, TDDSkip, PhaseReview)
	case track.When == "" && len(track.Roles) == 0 && track.Task == "":
		return errors.New("it needs when, roles or task, to say which tasks take it")
	case track.called() == "" || slices.IndexFunc(w.Tracks, sameName) != i:
		return errors.New("it needs a name of its own")
	case badPattern != nil:
		return fmt.Errorf("task = %q is not a pattern", track.Task)
	case track.StepsFrom != "" && !fs.ValidPath(track.StepsFrom):
		return fmt.Errorf("steps_from = %q must be a path inside the plan's folder", track.StepsFrom)
	case (track.FollowsCode || track.ApprovalAfter) && !track.Judges:
		return errors.New("follows_code and approval_after are for a track that judges")
	}
	for _, routes := range []map[StageName]StageName{track.Pass, track.Stale} {
		for _, from := range slices.Sorted(maps.Keys(routes)) {
			if w.Stage(from) == nil || w.Stage(routes[from]) == nil {
				return fmt.Errorf("%s = %q: both must name a stage", from, routes[from])
			}
		}
	}
	return nil
}

func (w validator) validateTrack(track Track) error {
	if err := w.requireOpen("first", track.First); err != nil {
		return err
	}
	if err := w.requireOpen("reopen", track.Reopen); err != nil {
		return err
	}
	if err := w.requireCounter(track.Restarts); err != nil {
		return err
	}
	if err := validChecks(track.Also); err != nil {
		return err
	}
	for _, stage := range w.Reachable(track) {
		if err := w.validateStageOn(track, stage); err != nil {
			return fmt.Errorf("stage %q: %w", stage.Name, err)
		}
	}
	return nil
}

func (w validator) validateStageOn(track Track, stage *Stage) error {
	if stage.Sealed() {
		if err := w.requireOpen("stale", track.OnEdit(stage)); err != nil {
			return err
		}
	} else if track.Judges != (stage.Rubric != nil) {
		return errors.New("a track that judges takes verdicts and lands, and on any other a verdict needs stale")
	}
	if stage.Fail.Reopens != "" && !track.Judges {
		return errors.New("only a track that judges can reopen other tasks")
	}
	return w.requireGateAhead(track, stage)
}

// Reachable returns the stages that a task on the track can come to.
func (w *Workflow) Reachable(track Track) []*Stage {
	var stages []*Stage
	for next := []StageName{track.First, track.Reopen}; len(next) > 0; next = next[1:] {
		if stage := w.Stage(next[0]); stage != nil && !slices.Contains(stages, stage) {
			stages = append(stages, stage)
			next = append(next, track.After(stage), stage.Fail.To, track.OnEdit(stage))
		}
	}
	return stages
}

// requireGateAhead refuses a stage from which a task could land without passing a check or, if it judges, without
// giving a verdict.
func (w validator) requireGateAhead(track Track, stage *Stage) error {
	gated := stage.Sealed()
	for steps := 0; stage.Command != Land; steps++ {
		mustPassChecks := len(stage.Checks) > 0 && stage.Expect != ExpectFailure
		givesVerdict := track.Judges && stage.Rubric != nil
		gated = gated || mustPassChecks || givesVerdict
		stage = w.Stage(track.After(stage))
		if steps == len(w.Stages) {
			return fmt.Errorf("passing never leads to a stage with command = %q", Land)
		}
		if stage.Sealed() && !gated {
			return flaw(errcode.NoGate,
				"passing leads to %s, and on to the landing, with no checks that pass", stage.Name)
		}
	}
	return nil
}

func (w validator) requireOpen(key string, name StageName) error {
	switch stage := w.Stage(name); {
	case stage == nil:
		return fmt.Errorf("%s = %q names no stage", key, name)
	case stage.Sealed():
		return flaw(errcode.NoGate,
			"%s = %q leads to the landing with no checks: name a stage that runs them", key, name)
	}
	return nil
}

func (w validator) requireCounter(counter Counter) error {
	retries, bounded := w.Limits[counter]
	if counter != "" && (!bounded || retries < 0 || strings.Contains(string(counter), ":")) {
		return flaw(errcode.UnboundedLoop, "counter %q needs its retries under [limits]", counter)
	}
	return nil
}
