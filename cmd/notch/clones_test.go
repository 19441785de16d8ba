package main

import (
	"path/filepath"

	"github.com/rogpeppe/go-internal/testscript"
)

// clones shares $REPO through a bare repository, and makes a clone for each name, which is also its user's.
func clones(ts *testscript.TestScript, names []string) {
	ts.Check(ts.Exec("sh", append([]string{"-ec", `cd "$REPO"
		{ echo 'remote = "origin"'; cat notch.toml; } > ../with-remote.toml; mv ../with-remote.toml notch.toml
		git commit -qm Share --no-verify notch.toml; cd "$WORK"; git clone -q --bare "$REPO" remote.git
		for name; do git clone -q -c user.name="$name" remote.git "$name"; notch -C "$name" hooks install; done`, "sh"}, names...)...))
}

// inClone goes to a clone, and points the variables at it.
func inClone(ts *testscript.TestScript, args []string) {
	repo := filepath.Join(ts.Getenv("WORK"), args[0])
	ts.Setenv("REPO", repo)
	ts.Setenv("PLAN", filepath.Join(repo, planDir))
	ts.Setenv("HELD", filepath.Join(repo, heldDir))
	ts.Setenv("TREES", filepath.Join(repo, ".worktrees", "demo"))
	ts.Check(ts.Chdir(repo))
}
