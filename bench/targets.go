package main

import (
	"fmt"
	"io"
	"slices"
	"time"
)

// target bounds one variant's time, as a multiple of another's in the same benchmark.
type target struct {
	benchmark    string
	ours, theirs string
	sizes        []int
	most         float64
}

// verifyAllowance is what a verify may take on top of its multiple of the checks' time.
const verifyAllowance = 100 * time.Millisecond

func targets() []target {
	all := []target{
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
	for _, l := range toolchains() {
		all = append(all, target{secondVerify().name, l.verifyName(), l.checksName(), secondVerify().sizes, 1.2})
	}
	return all
}

// allowance is the part of our time that does not count against the target.
func (t target) allowance() time.Duration {
	if t.benchmark == secondVerify().name {
		return verifyAllowance
	}
	return 0
}

// printTargets judges each target whose two variants have run.
func printTargets(out io.Writer, finished []results) {
	fmt.Fprintln(out, "| Work | Beside | Size | Target | Measured |\n|---|---|--:|--:|--:|")
	for _, t := range targets() {
		i := slices.IndexFunc(finished, func(r results) bool { return r.name == t.benchmark })
		if i < 0 {
			continue
		}
		for _, size := range t.sizes {
			ours, theirs := finished[i].measurements[cell{t.ours, size}], finished[i].measurements[cell{t.theirs, size}]
			if ours.times != nil && theirs.times != nil {
				ratio := float64(ours.median()-t.allowance()) / float64(theirs.median())
				fmt.Fprintf(out, "| %s | %s | %s %s | %s |\n",
					t.ours, t.theirs, number("%.0f", float64(size)), finished[i].unit, t.judge(ratio))
			}
		}
	}
}

// judge returns the last two columns of a target's row.
func (t target) judge(ratio float64) string {
	text := fmt.Sprintf("%.1f times as long | %.2f", t.most, ratio)
	if t.allowance() > 0 {
		text = fmt.Sprintf("%.1f times as long, plus %s | %.2f", t.most, t.allowance(), ratio)
	}
	if t.most < 1 {
		text = fmt.Sprintf("%.0f times as fast | %.1f", 1/t.most, 1/ratio)
	}
	if ratio > t.most {
		text += " (**missed**)"
	}
	return text
}
