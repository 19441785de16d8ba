package main

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// scriptProcess returns a command that runs as `exec` would, and stays out of the script's log.
func scriptProcess(ts *testscript.TestScript, program string, arguments ...string) *exec.Cmd {
	command := exec.Command(program, arguments...)
	command.Dir = ts.MkAbs(".")
	if program == "sh" {
		command.Dir = ts.Getenv("WORK")
	}
	for _, name := range strings.Fields("PATH HOME TMPDIR NOTCH_CACHE_DIR WORK REPO PLAN HELD TREES PROJECT LC_ALL GIT_CONFIG_NOSYSTEM GIT_CEILING_DIRECTORIES GORACE") {
		command.Env = append(command.Env, name+"="+ts.Getenv(name))
	}
	return command
}

// listing names every file of the script's repositories, with its size and time.
func listing(ts *testscript.TestScript) string {
	var list strings.Builder
	_ = filepath.WalkDir(ts.Getenv("WORK"), func(path string, entry fs.DirEntry, _ error) error {
		switch {
		case entry == nil:
		case entry.IsDir() && (entry.Name() == ".saved" || entry.Name() == "objects" || path == ts.Getenv("TMPDIR")):
			return fs.SkipDir
		case entry.IsDir():
			fmt.Fprintln(&list, path)
		case entry.Name() != "runs":
			if info, err := entry.Info(); err == nil {
				fmt.Fprintln(&list, path, info.Size(), info.ModTime().UnixNano())
			}
		}
		return nil
	})
	return list.String()
}

// outcome describes $REPO, less whatever two runs of one command may differ in: times, hashes and random names.
// It holds every byte outside the journals, logs and reviews, what is staged, the branches and the worktrees.
func outcome(ts *testscript.TestScript) string {
	var text strings.Builder
	repo := ts.Getenv("REPO")
	ts.Check(filepath.WalkDir(repo, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == ".git" && entry.IsDir() {
			return fs.SkipDir
		} else if err != nil || entry.IsDir() || entry.Name() == ".git" {
			return err
		}
		data, err := os.ReadFile(path)
		switch name, folder := strings.TrimPrefix(path, repo), filepath.Base(filepath.Dir(path)); {
		case strings.HasPrefix(name, "/.worktrees/") && strings.Contains(name, planDir):
			// A worktree's copy of the plan is as old as its base, and nothing reads it.
		case entry.Name() == "discoveries.ndjson":
			fmt.Fprintln(&text, name, slices.Compact(recordTypes(data)))
		case filepath.Ext(name) == ".ndjson":
			fmt.Fprintln(&text, name, recordTypes(data))
		case folder == "Implementation Logs", folder == "reviews":
			fmt.Fprintln(&text, name, len(data) > 0)
		default:
			fmt.Fprintf(&text, "%s %x\n", name, sha256.Sum256(data))
		}
		return err
	}))
	held, _ := filepath.Glob(filepath.Join(ts.Getenv("HELD"), "*.ndjson"))
	for _, file := range held {
		// A kill may leave the copy of a journal that was committed.
		committed, _ := os.ReadFile(filepath.Join(ts.Getenv("PLAN"), "journal", filepath.Base(file)))
		if events := ts.ReadFile(file); events != string(committed) {
			fmt.Fprintln(&text, "held", filepath.Base(file), recordTypes([]byte(events)))
		}
	}
	said, err := scriptProcess(ts, "sh", "-c", `cd "$REPO"; git status --porcelain --untracked-files=all; git branch --format='%(refname) %(worktreepath)'; [ ! -d ../remote.git ] || git -C ../remote.git for-each-ref --format='%(refname)'`).CombinedOutput()
	ts.Check(err)
	return regexp.MustCompile(`_\d{4}-\d\d-\d\dT\d{4}_[0-9a-f]{8}`).ReplaceAllString(text.String()+string(said), "")
}

func recordTypes(lines []byte) (types []string) {
	for line := range strings.Lines(string(lines)) {
		var record struct{ Type, Stage string }
		_ = json.Unmarshal([]byte(line), &record)
		// These spend no attempt, and a repeated command may record them again.
		if kind := cmp.Or(record.Type, line) + ":" + record.Stage; !slices.Contains(types, kind) || !slices.Contains([]string{"gated", "sent_back", "reinstated"}, record.Type) {
			types = append(types, kind)
		}
	}
	return types
}
