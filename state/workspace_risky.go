package state

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/risky"
)

const riskyFile fault.Code = "risky_file"

func (w *workspace) screen() screen {
	return screen{tree: w.tree, base: w.base, included: w.progress.Included}
}

// withholdBulk chooses the untracked files that a snapshot does not store, since they are about to be refused.
func (w *workspace) withholdBulk(untracked []string) (withheld map[string]bool) {
	w.bulk = nil
	if !w.storesBulk && !w.progress.Track.Judges {
		w.bulk, withheld = w.screen().bulk(slices.DeleteFunc(slices.Clone(untracked), w.isState))
	}
	return withheld
}

// requireNoRisk refuses work that holds a file which is never committed unasked. A judge commits nothing.
func (w *workspace) requireNoRisk() error {
	if w.progress.Track.Judges || w.screened && len(w.bulk) == 0 {
		return nil
	}
	findings, err := w.screen().changes(w.work)
	if err != nil {
		return err
	}
	w.screened = len(findings) == 0
	findings = inOrder(append(findings, w.bulk...))
	if len(findings) == 0 {
		return nil
	}
	return w.refuseRisky(findings)
}

// runScreenedGate is runGate for checks that must leave no risky file behind, which would stop the task later.
func (w *workspace) runScreenedGate(ctx context.Context, state flow.Task, stage *flow.Stage) (gateRun, error) {
	g, err := w.runGate(ctx, state, stage)
	if err != nil {
		return g, err
	}
	return g, w.requireNoRisk()
}

// refuseRisky leaves the choice to its reader. A Fix that had git ignore the files would let
// the checks pass on a fixture that the commit then lacks.
func (w *workspace) refuseRisky(findings []risky.Finding) error {
	indexed, err := w.indexed(findings)
	if err != nil {
		return err
	}
	fix := w.commandAgain()
	if len(indexed) > 0 {
		// No ignore rule holds for a file that is in the index.
		untrack := shell.Join("git", "-C", w.tree.Root, "rm", "-r", "-q", "-f", "--cached", "--ignore-unmatch", "--")
		fix = untrack + " " + shell.Pathspecs(indexed...) + " && " + fix
	}
	include := w.address("notch verify " + w.progress.ID + " --include PATH")
	return fault.New(fault.Refused, riskyFile, "task %s has what notch does not commit unasked: %s. "+
		"Have git ignore each, in %s, or move it out of the tree. "+
		"If one does belong in the repository, `%s` takes it, on record",
		w.task.ID, listRisks(findings), filepath.Join(w.tree.Root, ".gitignore"), include).WithFix("%s", fix)
}

// commandAgain returns the command that follows an edit at the task's stage.
func (w *workspace) commandAgain() string {
	if stage := w.progress.At(); stage.Command == flow.HandInReport && !stage.Sealed() {
		return w.progress.Next()
	}
	return "notch verify " + w.progress.ID
}

// indexed returns the paths of the findings that git's index holds, but for those that home has committed.
func (w *workspace) indexed(findings []risky.Finding) ([]string, error) {
	var names []string
	for _, finding := range findings[:min(len(findings), risksNamed)] {
		tracked, err := w.tree.Tracked(finding.Path)
		if err != nil {
			return nil, err
		}
		_, inHome, _ := w.tree.Resolve(string(w.homeHead.Commit) + ":" + finding.Path)
		if len(tracked) > 0 && !inHome {
			names = append(names, finding.Path)
		}
	}
	return names, nil
}

// risksNamed is how many files one refusal names.
const risksNamed = 40

func listRisks(findings []risky.Finding) string {
	texts := make([]string, len(findings))
	for i, finding := range findings {
		texts[i] = finding.String()
	}
	return prose.List(texts, risksNamed)
}

// include puts on record the paths that are not yet, and looks at the working files again.
func (w *workspace) include(ctx context.Context, typed []string) error {
	var names []string
	for _, text := range typed {
		name, err := w.pathInTree(text)
		if err != nil {
			return err
		}
		if !slices.Contains(w.progress.Included, name) {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return nil
	}
	event := flow.Event{Kind: flow.Included, Paths: names}
	if err := w.transactAt(ctx, false, func(tx *transaction) error { return tx.record(w.task.ID, event) }); err != nil {
		return err
	}
	w.note("Included, on record: %s.", someOf(names))
	return w.look()
}

// pathInTree reads a path from the working directory, or else from the root of the task's tree, as refusals give it.
func (w *workspace) pathInTree(typed string) (string, error) {
	tries := []string{filepath.Join(w.repo.dir, typed), filepath.Join(w.tree.Root, typed)}
	if filepath.IsAbs(typed) {
		// The tree's root has its links resolved. The file itself may be a link, and stays one.
		folder, _ := filepath.EvalSymlinks(filepath.Dir(filepath.Clean(typed)))
		tries = []string{filepath.Join(folder, filepath.Base(typed))}
	}
	for _, try := range tries {
		name, inside := within(w.tree.Root, try)
		if _, err := os.Lstat(try); err == nil && inside && name != "." && strings.TrimSpace(typed) != "" {
			return name, nil
		}
	}
	return "", fault.New(fault.BadInput, "usage", "--include takes a file or a folder inside %s, and %q is none",
		w.tree.Root, typed).WithFix("%s", w.commandAgain())
}

// keepRiskyOut folds the branch's commits into one if any of them holds a risky file, which a later one took out again.
func (w *workspace) keepRiskyOut() error {
	if !w.inWorktree() || w.head.Commit == w.base {
		return nil
	}
	findings, err := riskyHistory(w.tree, w.base, w.head.Commit, w.progress.Included)
	if err != nil || len(findings) == 0 {
		return err
	}
	return w.squash(findings[0].String() + " and must stay out of the history")
}

// requireHarmlessState refuses a state commit that would take in a risky file from the plan's folders.
// Journals and notes are notch's own.
func (tx *transaction) requireHarmlessState() error {
	names, err := tx.changedState()
	if err != nil {
		return err
	}
	return tx.requireHarmless(slices.DeleteFunc(names, func(name string) bool { return filepath.Ext(name) == ".ndjson" }))
}

// requireHarmless refuses the risky ones among those of the plan's files that home has never committed.
func (tx *transaction) requireHarmless(names []string) error {
	files, err := tx.survey()
	if err != nil {
		return err
	}
	fresh := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return !slices.ContainsFunc(files, func(file git.Uncommitted) bool { return file.New && file.Path == name })
	})
	findings, err := screen{tree: tx.repo.home}.working(fresh)
	if err != nil || len(findings) == 0 {
		return err
	}
	return fault.New(fault.Refused, riskyFile, "this command would commit what notch does not commit unasked: %s. "+
		"Move each out of the plan's folder, or take the secret out of it. "+
		"If one does belong in the repository, commit it yourself", listRisks(findings)).WithFix("notch next")
}
