package main

import "github.com/rogpeppe/go-internal/testscript"

// cycle takes two tasks of the default plan through `quick` side by side, in whatever checkout the script is in.
func cycle(ts *testscript.TestScript, args []string) {
	ts.Check(ts.Exec("sh", append([]string{"-exc", `folder=${1:-.} plan=` + planDir + `/tasks.md
		for task in 1 2; do
			notch start $task
			(cd .worktrees/demo/$task; mkdir -p "$folder"; cd "$folder"; echo $task > "tâche $task.txt"; notch verify)
		done
		refused() { rule=$1; shift; "$@" 2>&1 | grep "rule $rule"; }
		tick() { sed 's/\[ \] 3/[x] 3/' $plan > "$WORK/ticked"; cp "$WORK/ticked" $plan; }
		(cd .worktrees/demo/2; tick; refused 4 git commit -m Tick $plan; git checkout -q -- $plan)
		notch done 1
		notch done 2 | grep '^Rebased onto'
		git cat-file -e "HEAD:./$folder/tâche 1.txt"; git cat-file -e "HEAD:./$folder/tâche 2.txt"
		tick; refused 1 git commit -am Tick; git checkout -q -- $plan
		notch status | grep -E '2 checked|[12] proven'
		test ! -e .worktrees
		test -z "$(git status --porcelain; git for-each-ref refs/heads/impl refs/notch)"`, "sh"}, args...)...))
}
