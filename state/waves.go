package state

// WavesResult is the open work in layers. The tasks of one wave can run side by side.
type WavesResult struct {
	Reply
	Waves [][]TaskID `json:"waves"`
	// Diagnostics holds the plan's errors, which make its order unreliable.
	Diagnostics []Diagnostic `json:"diagnostics,omitempty"`
}

// Waves returns the required tasks that are not done, in the order in which they can run.
func (r *Repo) Waves() (*WavesResult, error) {
	return onPlan(r, func(l *ledger) (*WavesResult, error) {
		result := &WavesResult{Reply: Reply{Next: l.next().Next[:1]}, Waves: [][]TaskID{}, Diagnostics: l.diagnostics(l.planErrors())}
		for _, wave := range l.schedule().Waves() {
			result.Waves = append(result.Waves, ids(wave))
		}
		return result, nil
	})
}
