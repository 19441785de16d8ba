package flow

import "slices"

// leanOn notes that the gate's waiver, if it has one, takes the task past a stage.
func (t *Task) leanOn(gate Gate) {
	t.leanedOn = withWaivers(t.leanedOn, slices.DeleteFunc(slices.Clone(t.Waivers), func(w Waiver) bool { return w.Gate != gate }))
}

// onRecord returns the waivers that the tick shows: those in force, and the voided ones that the task has leaned on.
func (t Task) onRecord() []Waiver { return withWaivers(t.Waivers, t.leanedOn) }

// withWaivers adds those of more whose gates the list lacks.
func withWaivers(list, more []Waiver) []Waiver {
	for _, waiver := range more {
		if !slices.ContainsFunc(list, func(w Waiver) bool { return w.Gate == waiver.Gate }) {
			list = append(slices.Clip(list), waiver)
		}
	}
	return list
}
