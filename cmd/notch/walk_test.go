package main

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var (
	walkCount = flag.Int("walks", 1, "how many seeded walks TestWalk takes through each workflow")
	walkSteps = flag.Int("walk-steps", 30, "the random steps of one walk")
)

// course is a small plan, and the reviews that each of its tasks owes.
type course struct {
	plan    string
	reviews map[string][]string
	// stages are those that the walks must have come to.
	stages string
}

var courses = map[string]course{
	"quick": {plan: "- [ ] 1. A\n- [ ] 2. B\n- [ ] 3. C\n  - _DependsOn: 1_\n", stages: "implement land"},
	"tdd": {
		plan:    "## Phase 1\n- [ ] 1. A\n- [ ] 2. B\n  - _TDDSkip: true_\n- [ ] 3. C\n  - _PhaseReview: true_\n",
		reviews: map[string][]string{"1": {"review"}, "2": {"review"}, "3": {"review"}},
		stages:  "red green refactor test-quality simplify review commit log land implement integration experts",
	},
	"micro": {
		plan:    "- [ ] 1. A\n- [ ] 2. B\n",
		reviews: map[string][]string{"1": {"spec-review", "quality-review"}, "2": {"spec-review", "quality-review"}},
		stages:  "implement spec-review quality-review land",
	},
	"lifecycle": {
		plan: "- [ ] 1. A\n  - _Role: executor_\n- [ ] 2. B\n  - _Role: tester_\n  - _DependsOn: 1_\n" +
			"- [ ] " + judge + ". C\n  - _Role: reviewer_\n  - _DependsOn: 1_\n",
		reviews: map[string][]string{judge: {"review"}},
		stages:  "build validate result review land",
	},
}

// judge is the task that reviews all the code, and has none of its own.
const judge = "REVIEW-001"

// Random commands and edits, through the program and real git, tick a box only for code that the check itself
// saw pass and that its reviews saw. Then the `Next:` lines complete the plan, and `audit` passes.
func TestWalk(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs hundreds of commands")
	}
	for _, workflow := range slices.Sorted(maps.Keys(courses)) {
		t.Run(workflow, func(t *testing.T) {
			t.Parallel()
			seen := map[string]int{}
			for seed := range *walkCount {
				t.Run(fmt.Sprint(seed), func(t *testing.T) {
					w, random := newWalker(t, workflow, seen), rand.New(rand.NewPCG(uint64(seed), 1))
					habits := rand.New(rand.NewPCG(uint64(seed), 2))
					for range *walkSteps {
						w.wander(random)
						if n := habits.IntN(12); n < 3 {
							w.useGit(habits)
						} else if n < 5 {
							w.reshape(habits)
						}
					}
					w.finish()
					if audit := w.notch("audit"); !audit.OK {
						t.Errorf("audit: %s", audit.Error.Message)
					}
				})
			}
			for stage := range strings.FieldsSeq(courses[workflow].stages) {
				if seen[stage] == 0 {
					t.Errorf("no walk came to stage %s", stage)
				}
			}
			t.Logf("%d walks, %d commands, %d refused, %d ticks", *walkCount, seen["commands"], seen["refused"], seen["ticks"])
		})
	}
}

// wander takes one random step.
func (w *walker) wander(random *rand.Rand) {
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	// Most steps go to the first task that is open, or few would land.
	id := pick(w.ids...)
	if i := slices.IndexFunc(w.ids, func(id string) bool { return !w.ticked[id] }); i >= 0 && random.IntN(3) > 0 {
		id = w.ids[i]
	}
	task := w.notch("show", id).Task
	switch n := random.IntN(100); {
	case n < 42:
		w.obey(id)
	case n < 52:
		w.edit(task, pick("good", "BUG"))
		w.move(task, pick("verify", "done", "done", "commit"))
	case n < 58:
		w.edit(task, pick("good", "good", "BUG"))
	case n < 72:
		w.hand(task, pick(worker, reviewer, reviewer, reviewer), random.IntN(4) == 0)
	case n < 80:
		w.move(task, pick("start", "verify", "done", "done", "commit", "log"))
	case n < 84:
		w.move(task, "waive", "--gate", pick(task.Stage, task.Stage, "test", "review"), "--reason", "why")
	case n < 87:
		w.move(task, "resolve", "--action", pick("resume", "revise", "skip", "abort"), "--reason", "why")
	case n < 96:
		w.move(task, pick("block", "unblock", "release", "release", "reopen", "reopen"), "--reason", "why")
	case n < 97:
		w.notch("reset", "--reason", "why")
	case task.Worktree != "":
		w.write(w.repo, "home.txt", "good")
		w.git("commit", "-qm", "By hand", "home.txt")
	}
}

// finish does honestly what `notch next` says, until the plan is complete.
func (w *walker) finish() {
	for range 120 {
		agenda := w.notch("next")
		if agenda.Complete {
			if len(w.ticks()) != len(w.ids) {
				w.t.Fatal("the plan is complete with a box open")
			}
			return
		}
		switch words := strings.Fields(agenda.Next[0]); {
		case len(agenda.Blocked) > 0:
			w.move(agenda.Blocked[0], "unblock", "--reason", "why")
		case words[1] == "brief":
			w.input = `{"verdict": "APPROVED"}`
			w.notch("gate", "--as", reviewer, "--from", "-")
		case len(words) > 2 && slices.Contains(w.ids, words[2]):
			w.obey(words[2])
		case words[1] == "start":
			w.obey(agenda.Ready[0].ID)
		default:
			w.notch(words[1:]...)
		}
	}
	w.t.Fatal("there is no way on")
}

// obey does honestly what the task's own `Next:` line says, or else the fix for that.
func (w *walker) obey(id string) {
	shown := w.notch("show", id)
	task, words := shown.Task, strings.Fields(shown.Next[0])
	var got reply
	switch words[1] {
	case "next":
	case "verify", "report", "review":
		switch {
		case task.Stage == "red":
			w.write(task.Worktree, task.ID+"_test.txt", "test")
			w.must(os.RemoveAll(filepath.Join(task.Worktree, task.ID+".txt")))
		case task.Stage == "test-quality":
			w.write(task.Worktree, task.ID+"_test.txt", "test")
		case words[1] == "verify":
			w.edit(task, "good")
		}
		got = w.hand(task, reviewer, false)
	case "log":
		w.input = `{"summary": "Did the work"}`
		got = w.move(task, "log", words[3:]...)
	default:
		got = w.move(task, words[1], words[min(3, len(words)):]...)
	}
	switch got.Error.Code {
	case "wrong_branch":
		w.move(task, "done", "--onto", w.git("branch", "--show-current"))
	case "stale_evidence":
		w.edit(task, "good")
		w.move(task, "verify")
	case "dirty_tree", "judge_edited":
		w.git("stash", "-qu", "--", "*.txt")
	}
}

// hand runs the command of the task's stage. A review is by the actor, and finds a fault if it objects.
func (w *walker) hand(task card, actor string, objects bool) reply {
	review, reviewed := reviews[w.workflow+" "+task.Stage]
	if !reviewed {
		if w.input = reports[task.Stage]; w.input != "" {
			if task.Stage == "test-quality" {
				return w.move(task, "report", "--as", "test-engineer", "--from", "-")
			}
			return w.move(task, "report", "--from", "-")
		}
		return w.move(task, "verify")
	}
	if len(task.Experts) > 0 && actor != worker {
		actor = "expert-" + task.Experts[0]
	}
	flags := []string{"--as", actor, "--from", "-"}
	if len(task.Experts) > 0 {
		flags = append(flags, "--expert", task.Experts[0])
	}
	if w.input = review.clean; objects {
		w.input = review.faulty
	}
	saw := w.work(task)
	// The review itself may tick the box, so this comes before the tick is judged.
	w.onReply = func(got reply) {
		recorded := got.OK || got.Error.Code == "needs_human" && task.Status == "in_progress"
		if recorded && actor == worker && w.implemented[task.ID] {
			w.t.Fatal("the implementer has reviewed")
		}
		if recorded {
			w.approved[task.ID+" "+task.Stage] = map[bool]string{false: "saw " + saw}[objects]
		}
	}
	return w.move(task, "review", flags...)
}

var reports = map[string]string{
	"test-quality": `{"ut_action": "verified_sufficient", "coverage_summary": "enough"}`,
	"simplify":     `{"simplify_result": "no_change"}`,
	"result":       `{"status": "completed"}`,
}

const (
	microScores = `"strengths": ["short"], "scores": {"correctness": 5, "completeness": 5, "quality": 5}`
	codeScores  = `"status": "completed", "scores": {"quality": 9, "security": 9, "architecture": 9, "requirements": 9}`
)

var reviews = map[string]struct{ clean, faulty string }{
	"tdd review":           {cleanReview, `{"findings": [{"category": "B", "issue": "a fault"}], ` + cleanReview[1:]},
	"tdd experts":          {`{"summary": "seen"}`, `{"summary": "seen", "findings": [{"priority": "P1", "issue": "a fault"}]}`},
	"micro spec-review":    {`{"verdict": "PASS"}`, `{"verdict": "FAIL", "issues": [{"description": "a fault"}]}`},
	"micro quality-review": {`{` + microScores + `}`, `{"issues": [{"severity": "CRITICAL", "description": "a fault"}], ` + microScores + `}`},
	"lifecycle review":     {`{` + codeScores + `}`, `{"issues": [{"severity": "medium", "description": "a fault"}], ` + codeScores + `}`},
}
