// Package message words the commits that notch makes: a task's, in the repository's style, and notch's own.
// Whatever it words itself passes commitlint's conventional rules, where the repository follows them.
package message

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/plan"
)

// OwnPrefix opens the subject of each commit that notch makes for itself.
const OwnPrefix = "chore(notch): "

// Task is one of the tasks that a commit holds.
type Task struct {
	ID    plan.ID
	Title string
	// Proof is the tick's label, or "" for a commit that ticks nothing.
	Proof string
}

// Work describes a commit of one task, or of several that share a change.
type Work struct {
	Plan  string
	Tasks []Task
	// Given is the message that was asked for, if any.
	Given string
	// Earlier holds the whole messages of the commits that this one replaces.
	Earlier []string
	// Changed holds the paths that the work changes, without notch's state files.
	Changed []string
}

// ForWork returns the message of a task's commit: the one given, else that of the branch's only commit,
// else commit.task, else one in the style of the repository. Trailers name the plan, the tasks and their proof.
func ForWork(ctx context.Context, home git.Checkout, settings config.Settings, work Work) (string, error) {
	text := work.chosen(settings.Commit)
	if text != "" {
		return work.withTrailers(text), nil
	}
	conventional, err := isConventional(ctx, home)
	if err != nil {
		return "", err
	}
	if conventional {
		return work.withTrailers(work.conventional(settings)), nil
	}
	return work.withTrailers(work.fill(config.PlainTaskMessage)), nil
}

// Own returns the message of a commit that notch makes for itself. What it says opens with a verb in lower case.
func Own(what string) string { return fitted(OwnPrefix, what) }

// Merge returns the message of the merge that brings a task's commit in.
func Merge(planName string, id plan.ID, title string) string {
	return withBody(Own(fmt.Sprintf("merge %s %s", planName, id)), title)
}

// AddedToLog returns the message of the commit that adds to a task's log. late is a commit message that was given after
// the task had landed, or "".
func AddedToLog(planName string, id plan.ID, late string) string {
	return withBody(Own(fmt.Sprintf("log %s %s", planName, id)), late)
}

// Revert returns the message of the commit that undoes a task's.
func Revert(planName string, id plan.ID, reason string) string {
	return withBody(fitted("revert: ", fmt.Sprintf("undo %s %s", planName, id)), reason)
}

func withBody(subject, body string) string {
	return strings.TrimSpace(subject + "\n\n" + wrapped(body))
}

// chosen returns the message that a person or an agent has decided on, or "".
func (w Work) chosen(commit config.Commit) string {
	if given := tidy(w.Given); given != "" {
		return given
	}
	return cmp.Or(Only(w.Earlier), tidy(w.fill(commit.Task)))
}

// Only returns the one message among these that is not notch's own, or "" if there are none or several.
func Only(messages []string) string {
	var written []string
	for _, text := range messages {
		if !strings.HasPrefix(text, OwnPrefix) {
			written = append(written, tidy(text))
		}
	}
	if len(written) != 1 {
		return ""
	}
	return written[0]
}

// fill puts the work into a template. Braces in the values stay as they are.
func (w Work) fill(template string) string {
	var ids []string
	for _, task := range w.Tasks {
		ids = append(ids, string(task.ID))
	}
	return strings.NewReplacer("{plan}", w.Plan, "{task}", strings.Join(ids, ", "), "{title}", w.title()).
		Replace(template)
}

func (w Work) title() string {
	var titles []string
	for _, task := range w.Tasks {
		titles = append(titles, prose.Squeeze(task.Title))
	}
	return strings.Join(titles, "; ")
}

func tidy(text string) string { return strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n")) }
