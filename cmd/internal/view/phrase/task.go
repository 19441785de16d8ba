package phrase

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/query"
)

// Lane is the part of a board in which a task stands. Its value is fit for a class name.
type Lane string

// The lanes.
const (
	Person   Lane = "person"
	Active   Lane = "active"
	Blocked  Lane = "blocked"
	Ready    Lane = "ready"
	Waiting  Lane = "waiting"
	Optional Lane = "optional"
	Done     Lane = "done"
)

// Lanes returns the lanes, the most urgent first.
func Lanes() []Lane { return []Lane{Person, Active, Blocked, Ready, Waiting, Optional, Done} }

// LaneOf returns the card's lane.
func LaneOf(card query.Card) Lane {
	switch {
	case card.Status == state.StatusNeedsHuman, card.AwaitsSignOff():
		return Person
	case card.Status == state.StatusInProgress:
		return Active
	case card.Status == state.StatusBlocked:
		return Blocked
	case card.Status == state.StatusDone:
		return Done
	case card.Ready:
		return Ready
	case card.Optional:
		return Optional
	}
	return Waiting
}

// ByLane sorts cards into their lanes, and keeps their order.
func ByLane(cards []query.Card) map[Lane][]query.Card {
	lanes := map[Lane][]query.Card{}
	for _, card := range cards {
		lanes[LaneOf(card)] = append(lanes[LaneOf(card)], card)
	}
	return lanes
}

// Title returns the lane's heading.
func (l Lane) Title() string {
	switch l {
	case Person:
		return "Needs a person"
	case Active:
		return "In progress"
	default:
		return prose.Title(l)
	}
}

// Mark returns a sign that tells the lanes apart without colour.
func (l Lane) Mark() string {
	return map[Lane]string{
		Person: "!", Active: "●", Blocked: "×", Ready: "○", Waiting: "·", Optional: "◇", Done: "✓",
	}[l]
}

// Holder says who holds a task in flight.
func Holder(task state.Task) string {
	if task.Elsewhere {
		return task.Holder + " (another clone)"
	}
	if task.Status == state.StatusInProgress {
		return cmp.Or(task.Holder, "nobody")
	}
	return task.Holder
}

// WaitsFor says in a few words what a task waits for.
func WaitsFor(card query.Card) string {
	switch on := card.WaitsFor; {
	case len(on) > 3:
		return "after " + prose.List(on[:2], 2) + ", …"
	case len(on) > 0:
		return "after " + prose.List(on, 3)
	}
	return card.Waiting
}

// Setbacks counts a task's failures and reworks. It is empty when there were none.
func Setbacks(e state.Effort) string {
	var parts []string
	if e.Failures > 0 {
		parts = append(parts, Count(e.Failures, "failed run"))
	}
	if e.Rework > 0 {
		parts = append(parts, Count(e.Rework, "rework"))
	}
	return Join(", ", parts...)
}

// Location returns a finding's file and line, as far as it has them.
func Location(f state.Finding) string {
	if f.Line > 0 {
		return f.File + ":" + strconv.Itoa(f.Line)
	}
	return f.File
}

// Finding gives a finding on one line.
func Finding(f state.Finding) string { return Join(" ", "["+f.Grade+"]", Location(f), f.Issue) }

// Outcome says how a check ended.
func Outcome(c state.Check) string {
	switch {
	case c.Expected:
		return Words(c.Outcome) + ", as it should"
	case len(c.PassedOver) > 0:
		return "passed over"
	case c.Outcome == state.OutcomeNoTests:
		return "ran no tests"
	}
	return Words(c.Outcome)
}

// CheckDetails gives a check's finding, its count of tests and its time.
func CheckDetails(c state.Check) string {
	var tests string
	if c.Tests != nil {
		tests = c.Tests.String()
	}
	return Join("; ", c.Detail, tests, Millis(c.Millis))
}

// EventDetails says what an event holds. It goes by the event's fields, so it serves for any type.
func EventDetails(e state.Event) string {
	parts := []string{string(e.Gate), e.Expert}
	if e.Verdict != "" {
		parts = append(parts, "verdict "+string(e.Verdict))
	}
	if e.Usage.Known() {
		parts = append(parts, "at "+string(e.From), Usage(e.Usage))
	}
	for _, c := range e.Checks {
		parts = append(parts, string(c.Name)+" "+Outcome(c))
	}
	return Join(": ", Join(", ", parts...), e.Reason)
}

// Destination says where an event took its task. It is empty when the task stayed where it was.
func Destination(e state.Event) string {
	switch {
	case e.Status == state.StatusNeedsHuman:
		return "needs a person"
	case e.Status != state.StatusInProgress || e.Stage == "":
		return Words(e.Status)
	case e.Stage != e.From:
		return string(e.Stage)
	}
	return ""
}

// StageName names the stage or status in which time was spent.
func StageName(s state.StageTime) string {
	if s.Status == state.StatusNeedsHuman {
		return "waiting for a person"
	}
	return cmp.Or(string(s.Stage), Words(s.Status))
}

// StageTimes gives the time at each stage on one line, which can be broken only between stages.
func StageTimes(stays []state.StageTime) string {
	parts := make([]string, len(stays))
	for i, s := range stays {
		parts[i] = strings.ReplaceAll(StageName(s)+" "+Millis(s.Millis), " ", "\u00a0")
	}
	return Join(", ", parts...)
}

// Event gives an event on one line, without its time.
func Event(e state.Event) string {
	text := Words(e.Type)
	if e.Actor != "" {
		text += " by " + prose.Clip(e.Actor, 40)
	}
	return Join(" → ", Join(": ", text, prose.Clip(EventDetails(e), 300)), Destination(e))
}

// Change gives what `watch` saw on one line, without its time.
func Change(c query.WatchEvent) string {
	switch {
	case c.Error != nil:
		return Event(c.Event) + ": " + c.Error.Message
	case c.Task != nil && c.Status == state.StatusDone && c.Task.Proof != "":
		return fmt.Sprintf("%s %s (%s)", c.Task.ID, Event(c.Event), c.Task.Proof)
	case c.Task != nil:
		return string(c.Task.ID) + " " + Event(c.Event)
	case c.Type == query.EventWatching:
		return fmt.Sprintf("watching %s: %d of %d done", c.Plan, c.Counts.Done, c.Counts.Total)
	}
	return c.Plan + " " + Event(c.Event)
}

// ReviewedBy says at which stage and by whom a review was made.
func ReviewedBy(r state.ReviewRound) string {
	return fmt.Sprintf("at %s, by %s", r.Stage, prose.List(r.Reviewers, 8))
}

// TreeAndCommit names the tree that a task's checks ran on, and the commit in which it landed.
func TreeAndCommit(a query.TaskDetail) string {
	var parts []string
	if a.Tree != "" {
		parts = append(parts, "on tree "+Hash(a.Tree))
	}
	if a.Commit != "" {
		parts = append(parts, "landed in "+Hash(a.Commit))
	}
	return Join(", ", parts...)
}

// Hash shortens the name of a git object.
func Hash(name string) string { return name[:min(len(name), 10)] }
