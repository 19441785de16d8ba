package audit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/history"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/reply"
)

// Unwitnessed is a tick none of whose witnesses runs any more.
type Unwitnessed struct {
	Plan      string       `json:"plan"`
	Task      reply.TaskID `json:"task"`
	Title     string       `json:"title"`
	Witnesses []string     `json:"witnesses"`
}

// listUnwitnessed lists the ticks whose witnesses are all gone. That does not fail the audit, since a later task may
// have replaced those tests for good reason.
func (a *auditRun) listUnwitnessed() error {
	ran := a.rerunning.Ran()
	for _, location := range a.plans {
		s, err := history.Load(location, a.tip.Files)
		if err != nil {
			return err
		}
		var ids []plan.ID
		for _, task := range s.Plan.Tasks {
			if task.Mark != plan.Done {
				continue
			}
			state := s.State(task)
			if state.Status == flow.Done && a.allGone(state.Witnesses(), ran) {
				ids = append(ids, task.ID)
				a.Unwitnessed = append(a.Unwitnessed, Unwitnessed{
					Plan: location.Name, Task: reply.TaskID(task.ID), Title: task.Title,
					Witnesses: state.WitnessNames(),
				})
			}
		}
		if len(ids) > 0 {
			a.Notes = append(a.Notes, fmt.Sprintf("Ticks of %s whose witnesses are all gone: %s.",
				location.Name, prose.List(ids, 20)))
		}
	}
	return nil
}

// allGone reports whether no witness test exists any more. If the rerun would have included them all, it goes by which
// tests ran. Otherwise a test counts as present while its file exists.
func (a *auditRun) allGone(witnesses []evidence.Witness, ran func(string) bool) bool {
	tests := slices.DeleteFunc(slices.Clone(witnesses), func(w evidence.Witness) bool { return w.Command })
	runCoversThem := ran != nil && len(tests) == len(witnesses) && len(a.request.Skip) == 0
	exists := func(w evidence.Witness) bool {
		if ran != nil && ran(w.Name) {
			return true
		}
		file, _, placed := strings.Cut(w.Name, ": ")
		_, err := a.tip.Files.Read(file)
		return !runCoversThem && (!placed || err == nil)
	}
	return len(tests) > 0 && !slices.ContainsFunc(tests, exists)
}

// owedRefusal fails the audit if tests that were landed failing did not run, and so were not seen to pass.
func (a *auditRun) owedRefusal() *fault.Error {
	if a.rerunning == nil || a.rerunning.Unpaid().IsZero() {
		return nil
	}
	return fault.Refused(errcode.TestsOwed, "these tests were landed failing, and have not been seen to pass: %s",
		prose.SomeOf(a.rerunning.Unpaid().Shown())).WithFix("notch next")
}
