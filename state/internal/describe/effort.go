package describe

import (
	"slices"
	"time"

	"github.com/notch/notch/state/internal/reply"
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

// Effort sums up the task's attempts.
func (t Timeline) Effort() Effort {
	var effort Effort
	for i, e := range t.Events {
		if i == 0 {
			effort.Started = e.Time
		}
		if i == 0 || e.Stage != t.Events[i-1].Stage || e.Status != t.Events[i-1].Status {
			effort.Since = e.Time
		}
		switch e.Setback {
		case SetbackFailure:
			effort.Failures++
		case SetbackRework:
			effort.Rework++
		}
	}
	if t.State.FirstClaim != nil {
		effort.Attempts = 1 + effort.Failures + effort.Rework
	}
	return effort
}

// StageTime is the time spent at one stage, or with no stage the time spent blocked or waiting for a person.
type StageTime struct {
	Stage  reply.Stage  `json:"stage,omitempty"`
	Status reply.Status `json:"status"`
	Millis int64        `json:"duration_ms"`
	// Visits counts the arrivals there, and Setbacks the attempts that were lost there.
	Visits   int `json:"visits"`
	Setbacks int `json:"setbacks"`
}

// Stays sums up the time from each event to the next, or for the last to now.
func (t Timeline) Stays(now time.Time) []StageTime {
	var stays []StageTime
	var last StageTime
	for i, e := range t.Events {
		here := StageTime{Status: e.Status}
		if e.Status == reply.StatusInProgress {
			here.Stage = e.Stage
		}
		visit := here
		if here != last {
			visit.Visits = 1
		}
		last = here
		if e.Status == reply.StatusPending || e.Status == reply.StatusDone {
			continue
		}
		next := Event{Time: now}
		if i+1 < len(t.Events) {
			next = t.Events[i+1]
		}
		if next.Setback != "" {
			visit.Setbacks = 1
		}
		// The clocks of two machines may disagree.
		visit.Millis = max(0, next.Time.Sub(e.Time).Milliseconds())
		stays = AddStay(stays, visit)
	}
	return stays
}

// AddStay adds more to the stay with the same stage and status, or else appends it.
func AddStay(stays []StageTime, more StageTime) []StageTime {
	i := slices.IndexFunc(stays, func(s StageTime) bool { return s.Stage == more.Stage && s.Status == more.Status })
	if i < 0 {
		return append(stays, more)
	}
	stays[i].Millis += more.Millis
	stays[i].Visits += more.Visits
	stays[i].Setbacks += more.Setbacks
	return stays
}
