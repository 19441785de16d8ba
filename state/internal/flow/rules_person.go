package flow

import (
	"cmp"
	"io/fs"
	"slices"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/sets"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/flow/workflow"
)

func (d *draft) waive(e Event) error {
	if d.task().Waivable(e.Gate) {
		*d = *d.beforeVerdict
	}
	if err := d.task().requireInFlight(); err != nil {
		return err
	}
	if err := d.task().RequireGate(e.Gate, e.Gate.OwnCheck()); err != nil {
		return err
	}
	if e.Reason == "" {
		return errIncomplete
	}
	d.Waivers = withWaivers(d.Waivers, []Waiver{{Gate: e.Gate, Reason: e.Reason, Actor: cmp.Or(e.Excuser, e.Actor)}})
	if d.Evidence != nil && e.Gate == workflow.Gate(d.Evidence.Stage) {
		d.Evidence = &Evidence{Code: d.Evidence.Code, NoChange: d.Evidence.NoChange}
	}
	if e.Gate == workflow.Gate(d.Stage) {
		d.endEscalation()
		d.Heard = nil
		d.enter(d.Stage)
	}
	return nil
}

// useWaiver records that the gate's waiver, if there is one, has taken the task past a stage.
func (d *draft) useWaiver(gate workflow.Gate) {
	used := sets.Without(d.Waivers, func(w Waiver) bool { return w.Gate != gate })
	d.usedWaivers = withWaivers(d.usedWaivers, used)
}

// withWaivers returns list plus the waivers in more for gates that list lacks.
func withWaivers(list, more []Waiver) []Waiver {
	for _, waiver := range more {
		if !slices.ContainsFunc(list, func(w Waiver) bool { return w.Gate == waiver.Gate }) {
			list = append(slices.Clip(list), waiver)
		}
	}
	return list
}

// include records risky paths that may be committed. Each must be inside the repository, and not its root.
func (d *draft) include(e Event) error {
	if err := d.task().RequireActive(); err != nil {
		return err
	}
	unfit := func(name string) bool { return name == "." || !fs.ValidPath(name) }
	if len(e.Paths) == 0 || slices.ContainsFunc(e.Paths, unfit) {
		return errIncomplete
	}
	d.Included = sets.Sorted(d.Included, e.Paths)
	return nil
}

func (d *draft) askPerson(e Event) error {
	if err := d.task().RequireActive(); err != nil {
		return err
	}
	d.escalate(escalation{reason: e.Reason})
	return nil
}

// resolve applies a person's answer. It does not reset an exhausted counter, so the next failure escalates again.
func (d *draft) resolve(e Event) error {
	if d.Status != NeedsHuman {
		return d.task().refuse(fault.ExitRefused, errcode.NotEscalated,
			"task %s is %s, and waits for no person", d.ID, d.Status)
	}
	question := *d.escalation
	d.endEscalation()
	d.addDirection("A person answered: " + e.Reason)
	if e.Text != nil {
		d.Text = e.Text.Digest
	}
	to := question.resume
	if e.Revise {
		to = question.revise
		d.count(question.counter)
	}
	if !question.overrides.IsZero() {
		d.answerOverrides(question.overrides, e)
		if e.Stop {
			to = question.revise
		}
	}
	if to != "" && (to != reviewedTasks || !e.Stop) {
		d.goBack(to)
	}
	return nil
}

func (d *draft) escalate(e escalation) {
	d.Status, d.Reason = NeedsHuman, e.reason
	d.escalation = &e
}

func (d *draft) endEscalation() {
	d.Status, d.Reason = InProgress, ""
	d.escalation = nil
}

// maxDirections keeps a brief bounded, and the replay of a long journal linear.
const maxDirections = 50

func (d *draft) addDirection(text string) {
	oldest := max(0, len(d.Directions)+1-maxDirections)
	d.Directions = append(slices.Clip(d.Directions[oldest:]), text)
}
