package runner

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/git"
)

// environment is a process's variables, each written NAME=VALUE.
type environment []string

func (e environment) get(name string) string {
	for _, entry := range slices.Backward(e) {
		if value, found := strings.CutPrefix(entry, name+"="); found {
			return value
		}
	}
	return ""
}

func (e *environment) unset(name string) {
	*e = slices.DeleteFunc(*e, func(entry string) bool { return strings.HasPrefix(entry, name+"=") })
}

func (e *environment) set(name, value string) {
	e.unset(name)
	*e = append(*e, name+"="+value)
}

// environment returns the variables of a check.
func (s *Session) environment() environment {
	env := environment(git.Environ())
	env.set("CI", "true")
	env.set("NOTCH_PLAN", s.job.planName())
	env.set("NOTCH_TASK", string(s.Task))
	env.set("NOTCH_SLOT", strconv.Itoa(s.slot))
	env.set("NOTCH_PORT", strconv.Itoa(s.port))
	env.set(checkedRepository, s.job.Snapshot.Repo.Home.CommonDir)
	if !s.inHome() {
		s.redirectSearchPaths(&env)
	}
	return env
}

func (s *Session) inHome() bool { return s.dir == s.job.Snapshot.Repo.Home.Root }

// redirectSearchPaths points the paths on which programs look for code at the checked files, not another checkout's.
func (s *Session) redirectSearchPaths(env *environment) {
	checkouts := s.checkouts()
	redirect := func(name string, choose func(own, theirs string) string) {
		paths := filepath.SplitList(env.get(name))
		for i, theirs := range paths {
			if own, found := counterpart(theirs, checkouts, s.dir); found {
				paths[i] = choose(own, theirs)
			}
		}
		if len(paths) > 0 {
			env.set(name, strings.Join(paths, string(filepath.ListSeparator)))
		}
	}
	for _, name := range []string{"PYTHONPATH", "NODE_PATH", "RUBYLIB", "PERL5LIB", "CLASSPATH", "GOWORK"} {
		redirect(name, func(own, _ string) string { return own })
	}
	// Tools that are installed in home, as in an active .venv, are used until setup has installed them in the checked
	// tree.
	for _, name := range []string{"PATH", "VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT", "BUNDLE_GEMFILE"} {
		redirect(name, func(own, theirs string) string {
			if disk.Exists(own) || strings.Contains(theirs, "node_modules") || name == "UV_PROJECT_ENVIRONMENT" {
				return own
			}
			return theirs
		})
	}
	// cargo goes by the times of files, so in a shared folder it takes another checkout's build for this one's.
	env.unset("CARGO_TARGET_DIR")
	env.unset("CARGO_BUILD_TARGET_DIR")
	if sharesCargoTarget(*env) {
		env.set("CARGO_TARGET_DIR", filepath.Join(s.dir, "target"))
	}
}

// sharesCargoTarget reports whether the user's own settings have cargo build every project in one folder.
func sharesCargoTarget(env environment) bool {
	home := cmp.Or(env.get("CARGO_HOME"), filepath.Join(env.get("HOME"), ".cargo"))
	return slices.ContainsFunc([]string{"config.toml", "config"}, func(name string) bool {
		text, _ := os.ReadFile(filepath.Join(home, name)) // most users have none
		return len(text) > 0 && regexp.MustCompile(`(?m)^[^#\n]*\btarget-dir"?\s*=`).Match(text)
	})
}

// checkouts returns the root of every checkout of the project: the session's folder, home, the worktrees and the other
// check trees. A nested checkout comes before the one that contains it.
func (s *Session) checkouts() []string {
	r := s.job.Snapshot.Repo
	roots := []string{s.dir, r.Home.Root}
	if main, found := r.Home.Main(); found {
		roots = append(roots, main.Root)
	}
	for _, record := range r.Home.WorktreeRecords() {
		if root, known := git.RootOf(record); known {
			roots = append(roots, root)
		}
	}
	roots = append(roots, s.siblings...)
	slices.Sort(roots)
	slices.Reverse(roots)
	return slices.Compact(roots)
}

// counterpart returns the path in root that matches one in another of the checkouts.
func counterpart(path string, checkouts []string, root string) (string, bool) {
	if !filepath.IsAbs(path) {
		return "", false
	}
	path = disk.Resolved(path)
	for _, checkout := range checkouts {
		if name, inside := disk.Within(checkout, path); inside {
			return filepath.Join(root, name), checkout != root
		}
	}
	return "", false
}
