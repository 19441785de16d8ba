package main

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
)

// habits are git commands that must cost the tasks nothing. Each leaves home on a branch that has the plan.
var habits = []string{
	`test -z "$(git status --porcelain)" || { git stash -qu; git stash pop -q --index; }`,
	`git checkout -qb look; git checkout -q "$BRANCH"; git branch -qD look`,
	`git add -A; git reset -q --hard`,
	`git clean -fdxq`,
	`git branch -m "$NEW"`,
	// A colleague has pushed, beside home's last commit.
	`theirs=$(git commit-tree -p "$BEHIND" -m "$NEW" "$BEHIND^{tree}"); git pull -q --rebase --autostash . "$theirs"`,
	// All the work so far is squashed, and the branch that it was on stays or goes.
	`git checkout -qb "$NEW" "$(git commit-tree -p "$ROOT" -m Squash 'HEAD^{tree}')"; git branch -qD "$BRANCH"`,
	`git checkout -qb "$NEW" "$(git commit-tree -p "$ROOT" -m Squash 'HEAD^{tree}')"`,
}

// useGit runs one of the habits in home.
func (w *walker) useGit(random *rand.Rand) {
	habit := habits[random.IntN(len(habits))]
	w.t.Log(habit)
	before := w.standing()
	w.words++
	names := fmt.Sprintf(`NEW=branch%d BRANCH=$(git branch --show-current) ROOT=$(git rev-list --max-parents=0 HEAD)
		BEHIND=$(git rev-parse -q --verify HEAD^ || echo "$ROOT"); `, w.words)
	if out, err := w.command("sh", "-ec", names+habit).CombinedOutput(); err != nil {
		w.t.Fatalf("%s: %s", habit, out)
	}
	if after := w.standing(); after != before {
		w.t.Fatalf("%s changed the tasks from %s to %s", habit, before, after)
	}
}

// standing describes how far each task has come.
func (w *walker) standing() string { return fmt.Sprint(w.notch("list").Tasks) }

// reshape takes a random step that changes the plan, its ticks or its branch.
func (w *walker) reshape(random *rand.Rand) {
	id := w.ids[random.IntN(len(w.ids))]
	if ticked := slices.Sorted(maps.Keys(w.ticked)); len(ticked) > 0 && random.IntN(3) > 0 {
		id = ticked[random.IntN(len(ticked))]
	}
	switch n := random.IntN(12); {
	case n < 3 && w.ticked[id]:
		w.gitRevert(id)
	case n < 6:
		w.reopenRevert(id)
	case n < 7 && !w.added:
		if got := w.notch("add", "D", "--depends-on", "1"); got.OK {
			w.ids, w.added = append(w.ids, got.Task.ID), true
		}
	case n < 8:
		w.git("switch", "-q", "--detach")
		w.notch("done", id)
		w.git("switch", "-q", "-")
	case n < 10:
		w.doneHere(id, []string{"good", "good", "BUG"}[random.IntN(3)])
	default:
		w.switchBranch()
	}
}

// doneHere does in home the task, or else the first that is ready. Work that notch does not take is put aside.
func (w *walker) doneHere(id, word string) {
	if ready := w.notch("next").Ready; len(ready) > 0 {
		id = ready[0].ID
	}
	if w.notch("show", id).Task.Status != "pending" || id == judge || w.git("status", "--porcelain", "*.txt") != "" {
		return
	}
	w.write(w.repo, id+".txt", word)
	w.move(card{ID: id}, "done", "--here")
	if w.notch("show", id).Task.Status == "pending" {
		w.git("stash", "-qu", "--", id+".txt")
	}
}

// switchBranch cuts a branch, to which no task goes until it is told to.
func (w *walker) switchBranch() {
	tasks := w.notch("list").Tasks
	w.words++
	branch := fmt.Sprint("cut", w.words)
	w.git("switch", "-qc", branch)
	for _, task := range tasks {
		if task.Status != "in_progress" && task.Status != "needs_human" || task.Stage == "" {
			continue
		}
		w.move(task, "done")
		w.move(task, "done", "--onto", branch)
	}
}

func (w *walker) reopenRevert(id string) {
	wasTicked := w.ticked[id]
	got := w.move(card{ID: id}, "reopen", "--revert", "--reason", "why")
	if got.OK && wasTicked && w.ticked[id] {
		w.t.Fatalf("task %s is reverted, and still ticked", id)
	}
}

// gitRevert reverts the task's commit, unless that is a squash. Where code conflicts, it gives up.
func (w *walker) gitRevert(id string) {
	commit := w.notch("show", id).Commit
	if commit == "" || w.git("log", "-1", "--format=%s", commit) == "Squash" {
		return
	}
	w.t.Log("git revert of task", id)
	out, err := w.command("git", "revert", "--no-edit", commit).CombinedOutput()
	if err != nil && strings.Contains(string(out), "CONFLICT") && !w.notch("sync", "--continue").OK {
		w.git("revert", "--abort")
	}
	now := w.ticks()
	for ticked := range now {
		if !w.ticked[ticked] {
			w.t.Fatalf("task %s is ticked by a revert of task %s", ticked, id)
		}
	}
	w.ticked = now
}
