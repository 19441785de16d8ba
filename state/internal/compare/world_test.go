package compare

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/results"
	"github.com/notch/notch/state/internal/testfiles"
)

// code gives each function's answer.
type code map[string]int

// suite gives each test's body, by "file: name". A body is "FUNCTION WANT", or "true" or "skip".
// A file that names a function which the code lacks does not build.
type suite map[string]string

func (s suite) files() map[string][]byte {
	files := map[string][]byte{}
	for _, test := range slices.Sorted(maps.Keys(s)) {
		file, name, _ := strings.Cut(test, ": ")
		files[file] = fmt.Appendf(files[file], "test('%s', () => {\n  %s\n})\n", name, s[test])
	}
	return files
}

func (s suite) run(c code) Run {
	run := Run{Run: results.Run{Runners: []results.Runner{results.Node}}}
	for _, test := range slices.Sorted(maps.Keys(s)) {
		file, _, _ := strings.Cut(test, ": ")
		function, _, calls := strings.Cut(s[test], " ")
		unit := results.Unit{Runner: results.Node, File: file}
		if _, exists := c[function]; calls && !exists && !slices.Contains(run.Broken, unit) {
			run.Broken = append(run.Broken, unit)
		}
	}
	for _, test := range slices.Sorted(maps.Keys(s)) {
		file, name, _ := strings.Cut(test, ": ")
		result := results.Test{Unit: results.Unit{Runner: results.Node, File: file}, Name: name, Outcome: results.Passed}
		if function, want, calls := strings.Cut(s[test], " "); calls && fmt.Sprint(c[function]) != want {
			result.Outcome = results.Failed
		} else if s[test] == "skip" {
			result.Outcome = results.Skipped
		}
		if !run.Broke(result) {
			run.Tests = append(run.Tests, result)
		}
	}
	return counted(run)
}

func counted(run Run) Run {
	run.Counts = results.Counts{
		Passed: len(run.With(results.Passed)), Skipped: len(run.With(results.Skipped)),
		Failed: len(run.With(results.Failed)) + len(run.Broken),
	}
	run.Exit = min(run.Counts.Failed, 1)
	run.Passed = run.Exit == 0 && run.Counts.Passed > 0
	return run
}

// world is a task, and a Lab for it.
type world struct {
	oldCode, newCode   code
	oldTests, newTests suite
	// failsOnce names a test that fails the first time that it runs on a tree.
	failsOnce  map[Tree]string
	owed       []string
	remembered *Run
	runs       []Tree
}

func (w *world) Run(_ context.Context, tree Tree, only []results.Test) (Run, error) {
	run := map[Tree]Run{
		Base: w.oldTests.run(w.oldCode), Task: w.newTests.run(w.newCode),
		OldTests: w.oldTests.run(w.newCode), NewTests: w.newTests.run(w.oldCode),
	}[tree]
	for i, test := range run.Tests {
		if test.Name == w.failsOnce[tree] && !slices.Contains(w.runs, tree) {
			run.Tests[i].Outcome = results.Failed
		}
	}
	if only != nil {
		isLeftOut := func(u results.Unit) bool { return !slices.ContainsFunc(only, u.Holds) }
		run.Tests = slices.DeleteFunc(run.Tests, func(t results.Test) bool { return isLeftOut(t.Unit) })
		run.Broken = slices.DeleteFunc(run.Broken, isLeftOut)
		run.Narrowed = true
	}
	w.runs = append(w.runs, tree)
	return counted(run), nil
}

func (w *world) Recall(context.Context) (Run, bool) {
	if w.remembered == nil {
		return Run{}, false
	}
	return *w.remembered, true
}

func (w *world) Remember(_ context.Context, base Run) { w.remembered = &base }

func (w *world) subject(ctx context.Context) *Subject {
	old, current := w.oldTests.files(), w.newTests.files()
	old["code.js"], current["code.js"] = fmt.Append(nil, w.oldCode), fmt.Append(nil, w.newCode)
	project := testfiles.Project{
		IsTest: func(name string) bool { return name != "code.js" },
		Old:    func(name string) []byte { return old[name] }, New: func(name string) []byte { return current[name] },
	}
	all := maps.Clone(old)
	maps.Copy(all, current)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if string(old[name]) != string(current[name]) {
			project.Changes = append(project.Changes, git.Change{Path: name, Created: old[name] == nil, Deleted: current[name] == nil})
		}
	}
	sorted := project.Sort(nil, nil)
	now, _ := w.Run(ctx, Task, nil)
	return &Subject{
		Label: "check test", Lab: w, Now: now, Standing: Standing{}.Owing(evidence.ListOf(w.owed...)),
		Change: Change{
			Sorted: sorted, Declared: project.Declared(sorted), IsTest: project.IsTest,
			HadTests:   func() bool { return len(w.oldTests) > 0 },
			IsImported: func(map[string]bool) bool { return false },
		},
	}
}

// verdict is what a gate makes of a world. Each list is sorted.
type verdict struct {
	Refused, BaseFails                               bool
	Witnesses, Lost, Retired, Inherited, Owed, Flaky []string
}

// judge asks in the order in which a gate does. The lab never fails.
func (w *world) judge(ctx context.Context, expectFail bool) verdict {
	var v verdict
	s := w.subject(ctx)
	if !s.Now.Passed {
		blame, _ := s.Blame(ctx, expectFail)
		if blame.Over == nil {
			return verdict{Refused: true, BaseFails: blame.BaseFails}
		}
		v.Inherited, v.Owed = blame.Over.Inherited.Names, blame.Over.Owed.With(blame.Over.StillOwed).Names
	}
	losses, _ := s.Losses(ctx, evidence.TestList{})
	v.Lost, v.Retired = losses.Lost, losses.Retired
	witnesses, _ := s.Witnesses(ctx)
	for _, witness := range witnesses {
		if witness.Weak {
			witness.Name += " (weak)"
		}
		v.Witnesses = append(v.Witnesses, witness.Name)
	}
	v.Flaky = s.Flaky
	return v
}
