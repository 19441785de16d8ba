package main

import (
	"fmt"
	"io"
	"slices"
)

// target bounds one entrant's time, as a multiple of another's in the same contest.
type target struct {
	contest      string
	ours, theirs string
	sizes        []int
	most         float64
}

func targets() []target {
	return []target{
		{ready().name, "notch next", "tk ready", []int{1000}, 1.0 / 5},
		{ready().name, "notch next", "backlog task list", []int{1000}, 1.0 / 100},
		{ready().name, "notch next", "tk ready", []int{10_000}, 1.0 / 10},
		{ready().name, "notch next", "backlog task list", []int{10_000}, 1.0 / 250},
		{moves().name, "notch note", "tk start", planSizes(), 1},
		{moves().name, "notch waive", "tk start", planSizes(), 1},
		{claims().name, "notch start", "tk start, git commit -a", planSizes(), 1},
		{worktrees().name, "notch start", "git: commit, add a worktree", []int{10_000}, 1.5},
		{worktrees().name, "notch done", "git: commit, merge, commit, remove", []int{10_000}, 1.5},
		{commits().name, "notch", "no hook", commits().sizes, 2},
		{commits().name, "notch, a task in flight", "no hook", commits().sizes, 2},
		{commits().name, "notch, in a task's worktree", "no hook", commits().sizes, 2},
	}
}

// printTargets judges each target whose two entrants have run.
func printTargets(out io.Writer, held []results) {
	fmt.Fprintln(out, "| Work | Beside | Size | Target | Measured |\n|---|---|--:|--:|--:|")
	for _, t := range targets() {
		i := slices.IndexFunc(held, func(r results) bool { return r.name == t.contest })
		if i < 0 {
			continue
		}
		for _, size := range t.sizes {
			ours, theirs := held[i].figures[cell{t.ours, size}], held[i].figures[cell{t.theirs, size}]
			if ours.times != nil && theirs.times != nil {
				fmt.Fprintf(out, "| %s | %s | %s %s | %s |\n", t.ours, t.theirs, number("%.0f", float64(size)), held[i].unit, t.judge(float64(ours.median())/float64(theirs.median())))
			}
		}
	}
}

// judge returns the last two columns of a target's row.
func (t target) judge(ratio float64) string {
	text := fmt.Sprintf("%.1f times as long | %.2f", t.most, ratio)
	if t.most < 1 {
		text = fmt.Sprintf("%.0f times as fast | %.1f", 1/t.most, 1/ratio)
	}
	if ratio > t.most {
		text += " (**missed**)"
	}
	return text
}
