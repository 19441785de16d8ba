package main

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// root is the project's own folder.
const root = "../.."

const scriptsDir = root + "/testdata/scripts"

func TestMain(m *testing.M) {
	// A scenario spends part of its time waiting, so one for each processor leaves them idle.
	if err := flag.Set("test.parallel", strconv.Itoa(2*runtime.NumCPU())); err != nil {
		panic(err)
	}
	testscript.Main(m, map[string]func(){"notch": main, "tripwire": tripwireMain})
}

// TestScripts runs the specification: testdata/scripts/README.md describes the scripts' commands.
func TestScripts(t *testing.T) {
	goCache, err := exec.Command("go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	setup := func(env *testscript.Env) error { return isolate(env, strings.TrimSpace(string(goCache))) }
	for _, topic := range topics(t) {
		t.Run(topic, func(t *testing.T) {
			t.Parallel()
			files, _ := filepath.Glob(filepath.Join(scriptsDir, topic, "*.txtar"))
			if testing.Short() {
				files = coreOf(t, topic)
			}
			testscript.Run(t, testscript.Params{
				Files:               files,
				Setup:               setup,
				Cmds:                scriptCommands(),
				Condition:           condition,
				RequireExplicitExec: true,
				RequireUniqueNames:  true,
			})
		})
	}
}

func TestEveryTopicHasACore(t *testing.T) {
	for _, topic := range topics(t) {
		for _, file := range coreOf(t, topic) {
			if _, err := os.Stat(file); err != nil {
				t.Errorf("core.txt names a scenario that is gone: %v", err)
			}
		}
	}
}

func topics(t *testing.T) []string {
	entries, err := os.ReadDir(scriptsDir)
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, entry := range entries {
		if entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names
}

// coreOf returns the files of a topic that -short runs.
func coreOf(t *testing.T, topic string) []string {
	list, err := os.ReadFile(filepath.Join(scriptsDir, "core.txt"))
	if err != nil {
		t.Fatal(err)
	}
	var files []string
	for line := range strings.Lines(string(list)) {
		if names, found := strings.CutPrefix(line, topic+" "); found {
			for name := range strings.FieldsSeq(names) {
				files = append(files, filepath.Join(scriptsDir, topic, name+".txtar"))
			}
		}
	}
	if len(files) == 0 {
		t.Fatalf("testdata/scripts/core.txt names no scenario of the topic %s", topic)
	}
	return files
}

// isolate gives a script a home and a git configuration of its own. Go's build cache is shared, for speed.
func isolate(env *testscript.Env, goCache string) error {
	home, repo := filepath.Join(env.WorkDir, "home"), filepath.Join(env.WorkDir, "repo")
	project, err := filepath.Abs(root)
	if err != nil {
		return err
	}
	for name, value := range map[string]string{
		"HOME": home, "GIT_CONFIG_NOSYSTEM": "1", "GIT_CEILING_DIRECTORIES": env.WorkDir, "LC_ALL": "C",
		"NOTCH_CACHE_DIR": filepath.Join(env.WorkDir, "cache"),
		"GOCACHE":         goCache, "GOTOOLCHAIN": "local", "GOPROXY": "off",
		"HELD":    filepath.Join(repo, heldDir),
		"PROJECT": project, "REPO": repo, "PLAN": filepath.Join(repo, planDir), "TREES": filepath.Join(repo, ".worktrees", "demo"),
	} {
		env.Setenv(name, value)
	}
	if err := os.MkdirAll(home, 0o777); err != nil {
		return err
	}
	gitconfig := "[user]\n\tname = tester\n\temail = tester@example.invalid\n[init]\n\tdefaultBranch = main\n[gc]\n\tauto = 0\n[maintenance]\n\tauto = false\n"
	return os.WriteFile(filepath.Join(home, ".gitconfig"), []byte(gitconfig), 0o666)
}
