// Package record owns the Markdown that notch leaves for people to read. It is
// a pure function of the journal and of git's diff, so a lost file can be written again.
package record

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/internal/typeset"
	"github.com/notch/notch/state/internal/artifact"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/evidence"
)

// File is one file that a task changed.
type File struct {
	Path             string
	Created, Deleted bool
	Added, Removed   int
}

// Log is the implementation log of a task that has come to its log, or landed.
type Log struct {
	Task      flow.Task
	Title     string
	Files     []File
	Artifacts *artifact.Set
	// Undeclared files changed though the plan does not list them; Untouched ones are listed and did not.
	Undeclared, Untouched []string
}

// LogName returns the file name of a task's log.
func LogName(task string, at time.Time, logID string) string {
	minute := at.UTC().Format("2006-01-02T1504")
	return fmt.Sprintf("task-%s_%s_%s.md", strings.ReplaceAll(task, ".", "-"), minute, logID[:8])
}

// Markdown returns the log in the layout that spec-workflow's dashboard reads. That reader takes
// whatever follows the files or the artifacts for a part of them, so notch's own sections come before.
func (l Log) Markdown() []byte {
	var b strings.Builder
	event := cmp.Or(l.Task.Logged, l.Task.Landed)
	fmt.Fprintf(&b, "# Implementation Log: Task %s\n\n", l.Task.ID)
	fmt.Fprintf(&b, "**Summary:** %s\n\n", typeset.Text(cmp.Or(l.Task.Summary, l.Title)))
	fmt.Fprintf(&b, "**Timestamp:** %s\n", event.Time.UTC().Format("2006-01-02T15:04:05.000Z"))
	fmt.Fprintf(&b, "**Log ID:** %s\n\n---\n\n", l.Task.Log().ID)
	var added, removed int
	var modified, created []string
	for _, file := range l.Files {
		added += file.Added
		removed += file.Removed
		if file.Created {
			created = append(created, file.Path)
		} else {
			modified = append(modified, file.Path)
		}
	}
	fmt.Fprintf(&b, "## Statistics\n\n- **Lines Added:** +%d\n- **Lines Removed:** -%d\n", added, removed)
	fmt.Fprintf(&b, "- **Files Changed:** %d\n- **Net Change:** %d\n\n", len(l.Files), added-removed)
	l.writeProof(&b, event)
	l.writeNotes(&b)
	b.WriteString("\n")
	writeList(&b, "Files Modified", "_No files modified_.", modified)
	writeList(&b, "Files Created", "_No files created_.", created)
	b.WriteString("---\n\n## Artifacts\n\n" + l.Artifacts.Markdown())
	writeProcess(&b, l.Task)
	return []byte(typeset.Page(b.String()))
}

func writeList(b *strings.Builder, heading, none string, paths []string) {
	fmt.Fprintf(b, "## %s\n", heading)
	if len(paths) == 0 {
		fmt.Fprintln(b, none)
	}
	for _, path := range paths {
		fmt.Fprintf(b, "- %s\n", filePath(path))
	}
	b.WriteString("\n")
}

func (l Log) writeProof(b *strings.Builder, event *flow.Event) {
	fmt.Fprintf(b, "## Verification\n\n- **Proof:** %s\n", l.Task.Label())
	if l.Task.SignedOff() {
		fmt.Fprintf(b, "- **Signed Off By:** %s, with no check\n", typeset.Text(event.Actor))
		return
	}
	actor := "Logged By"
	if event.Landing != nil {
		actor = "Landed By"
	}
	fmt.Fprintf(b, "- **Workflow:** %s\n- **%s:** %s\n- **Tree:** %s\n",
		typeset.Text(l.Task.Workflow.Name), actor, typeset.Text(event.Actor), event.Code.Tree)
	if l.Task.Evidence != nil {
		for _, result := range l.Task.Evidence.Checks {
			took := time.Duration(result.Millis) * time.Millisecond
			command := typeset.Code(shell.OneLine(result.Command))
			fmt.Fprintf(b, "- **Check %s:** %s passed in %s", result.Name, command, took)
			if result.Tests != nil {
				fmt.Fprintf(b, " (%s)", result.Tests)
			}
			b.WriteString(passedOver(result.PassedOver))
			if len(result.Failing) > 0 {
				fmt.Fprintf(b, "; still failing: %s", codes(result.Failing))
			}
			b.WriteString("\n")
		}
		if slices.ContainsFunc(l.Task.Evidence.Checks, func(r evidence.Result) bool { return r.InPlace }) {
			b.WriteString("- **Checked In Place:** the checks ran in place, and not in a check tree\n")
		}
	}
	writeComparison(b, l.Task)
	for _, report := range l.Task.Reports {
		for _, name := range slices.Sorted(maps.Keys(report.Answers)) {
			fmt.Fprintf(b, "- **Reported %s:** %s\n", typeset.Text(name), typeset.Text(report.Answers.Text(name)))
		}
	}
	for _, waiver := range l.Task.Waivers {
		fmt.Fprintf(b, "- **Waived %s:** %s (by %s)\n",
			typeset.Text(string(waiver.Gate)), typeset.Text(waiver.Reason), typeset.Text(waiver.Actor))
	}
}

func (l Log) writeNotes(b *strings.Builder) {
	var notes strings.Builder
	if last := l.Task.Evidence; last != nil && last.NoChange != "" {
		fmt.Fprintf(&notes, "- **No change needed:** %s\n", typeset.Text(last.NoChange))
	}
	for _, check := range l.Task.Dropped() {
		fmt.Fprintf(&notes, "- **Failed, and was then changed or removed:** %s %s\n",
			check.Name, typeset.Code(shell.OneLine(check.Command)))
	}
	var deleted []string
	for _, file := range l.Files {
		if file.Deleted {
			deleted = append(deleted, file.Path)
		}
	}
	for _, list := range []struct {
		label string
		paths []string
	}{
		{"Deleted", deleted},
		{"Risky, and taken with --include", l.Task.Included},
		{"Test files changed since red", l.Task.TestsTouched},
		{"Changed but not declared", l.Undeclared},
		{"Declared but not changed", l.Untouched},
		{"Uncommitted before the task, there when the checks ran, and left out of the commit", l.Task.Claim.Kept},
	} {
		if len(list.paths) == 0 {
			continue
		}
		fmt.Fprintf(&notes, "- **%s:** %s\n", list.label, codes(list.paths))
	}
	if notes.Len() > 0 {
		b.WriteString("\n## Notes\n\n" + notes.String())
	}
}
