package main

import (
	"fmt"
	"io"
	"slices"
)

// target bounds one variant's time, as a multiple of another's in the same benchmark.
type target struct {
	benchmark    string
	ours, theirs string
	sizes        []int
	most         float64
}

func targets() []target {
	return []target{
		{ready().name, "notch next", "tk ready", []int{1000}, 1.0 / 2},
		{ready().name, "notch next", "tk ready", []int{10_000}, 1.0 / 5},
		{finishedTasks().name, "notch status", "notch next", []int{10_000}, 15},
		{commits().name, "in home", "no hook", commits().sizes, 2},
		{commits().name, "in a task's worktree", "no hook", commits().sizes, 2},
		{commits().name, "in home, --strict", "no hook", commits().sizes, 2},
		{commits().name, "in a task's worktree, --strict", "no hook", commits().sizes, 2},
	}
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
				ratio := float64(ours.median()) / float64(theirs.median())
				fmt.Fprintf(out, "| %s | %s | %s %s | %s |\n",
					t.ours, t.theirs, number("%.0f", float64(size)), finished[i].unit, t.judge(ratio))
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
	return text + missedIf(ratio > t.most)
}
