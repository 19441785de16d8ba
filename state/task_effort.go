package state

import (
	"slices"
	"time"
)

// Effort is what a task has taken so far.
type Effort struct {
	// Attempts is 1 from its start, and grows with each setback: Failures and Rework count the two kinds.
	Attempts int `json:"attempts,omitempty"`
	Failures int `json:"failures,omitempty"`
	Rework   int `json:"rework,omitempty"`
	// Started is the time of its first event, and Since that at which it came to its stage and status.
	Started time.Time `json:"started,omitzero"`
	Since   time.Time `json:"since,omitzero"`
}

func (t timeline) effort() Effort {
	var effort Effort
	for i, e := range t.events {
		if i == 0 {
			effort.Started = e.Time
		}
		if i == 0 || e.Stage != t.events[i-1].Stage || e.Status != t.events[i-1].Status {
			effort.Since = e.Time
		}
		switch e.Setback {
		case SetbackFailure:
			effort.Failures++
		case SetbackRework:
			effort.Rework++
		}
	}
	if t.state.FirstClaim != nil {
		effort.Attempts = 1 + effort.Failures + effort.Rework
	}
	return effort
}

// StageTime is the time spent at one stage, or with no stage the time spent blocked or waiting for a person.
type StageTime struct {
	Stage  Stage  `json:"stage,omitempty"`
	Status Status `json:"status"`
	Millis int64  `json:"duration_ms"`
	// Visits counts the arrivals there, and Setbacks the attempts that were lost there.
	Visits   int `json:"visits"`
	Setbacks int `json:"setbacks"`
}

// stays sums up the time from each event to the next, or for the last to now.
func (t timeline) stays(now time.Time) []StageTime {
	var stays []StageTime
	var last StageTime
	for i, e := range t.events {
		here, until := StageTime{Status: e.Status}, now
		if e.Status == StatusInProgress {
			here.Stage = e.Stage
		}
		visit := here
		if here != last {
			visit.Visits = 1
		}
		if last = here; e.Status == StatusPending || e.Status == StatusDone {
			continue
		}
		if i+1 < len(t.events) {
			if until = t.events[i+1].Time; t.events[i+1].Setback != "" {
				visit.Setbacks = 1
			}
		}
		// The clocks of two machines may disagree.
		visit.Millis = max(0, until.Sub(e.Time).Milliseconds())
		stays = addStay(stays, visit)
	}
	return stays
}

func addStay(stays []StageTime, more StageTime) []StageTime {
	i := slices.IndexFunc(stays, func(s StageTime) bool { return s.Stage == more.Stage && s.Status == more.Status })
	if i < 0 {
		return append(stays, more)
	}
	stays[i].Millis += more.Millis
	stays[i].Visits += more.Visits
	stays[i].Setbacks += more.Setbacks
	return stays
}
