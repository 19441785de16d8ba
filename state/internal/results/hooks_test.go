package results

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func needRunner(t *testing.T, runner string) {
	t.Helper()
	if _, err := exec.LookPath("node"); err != nil && runner == "node" {
		t.Skip("needs nodejs")
	}
	if _, err := exec.LookPath("python3"); err != nil && runner == "unittest" {
		t.Skip("needs python3")
	}
}

func runLive(t *testing.T, command, dir string, options Options) (Run, int) {
	t.Helper()
	hooks := install(t, command, dir, options)
	output, exit := execute(t, hooks, dir)
	run, _ := finish(hooks, dir, output, exit)
	return run, exit
}

func TestHooksReachRealRunners(t *testing.T) {
	for _, c := range [][2]string{
		{"go", "make"}, {"node", "mixed"}, {"node", "exit-midway"}, {"unittest", "mixed"}, {"unittest", "exit-midway"},
		{"unittest", "make"},
	} {
		t.Run(c[0]+"/"+c[1], func(t *testing.T) {
			t.Parallel()
			needRunner(t, c[0])
			if _, err := exec.LookPath("make"); err != nil {
				t.Skip("needs make")
			}
			r := recorded(t, c[0], c[1])
			if got := describe(runLive(t, r.file("command"), r.project(t), Options{})); got != r.file("want") {
				t.Errorf("got\n%swant\n%s", got, r.file("want"))
			}
		})
	}
}

func TestOnlyTheGivenTestsRun(t *testing.T) {
	for _, c := range []struct {
		runner, command string
		only            Test
		want            []string
	}{
		{"go", "go test ./...", Test{Unit{Go, "", "good/good_test.go"}, "TestAdds/…", Passed}, []string{"TestAdds"}},
		{"node", "node --test *.test.js", Test{Unit: Unit{File: "good.test.js"}}, []string{"adds", "multiplies"}},
		{
			"unittest", "sh -c 'python3 -m unittest'", Test{Unit: Unit{File: "test_good.py"}},
			[]string{"Cases.test_adds", "Cases.test_multiplies"},
		},
	} {
		t.Run(c.runner, func(t *testing.T) {
			t.Parallel()
			needRunner(t, c.runner)
			run, exit := runLive(t, c.command, recorded(t, c.runner, "mixed").project(t), Options{Only: []Test{c.only}})
			var names []string
			for _, test := range run.Tests {
				names = append(names, test.Name)
			}
			if exit != 0 || !run.Narrowed || run.Flaw(exit) != NoFlaw || !slices.Equal(names, c.want) {
				t.Errorf("exit %d: %+v", exit, run)
			}
		})
	}
}

func TestANarrowedRunThatLacksATestIsMissed(t *testing.T) {
	a, b := Test{Unit{Node, "", "a.js"}, "adds", Passed}, Test{Unit{Node, "", "b.js"}, "halves", Passed}
	for name, c := range map[string]struct {
		run  Run
		want bool
	}{
		"all ran":       {Run{Narrowed: true, Tests: []Test{a, b}}, false},
		"one is broken": {Run{Narrowed: true, Tests: []Test{a}, Broken: []Unit{b.Unit}}, false},
		"one is absent": {Run{Narrowed: true, Tests: []Test{a}}, true},
		"a whole run":   {Run{Tests: []Test{a}}, false},
	} {
		if got := c.run.Missed([]Test{a, b}); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestWhatTheShimsPassOn(t *testing.T) {
	bin := t.TempDir()
	for _, program := range []string{"go", "cargo", "ctest", "gradlew"} {
		script := "#!/bin/sh\necho \"$* [$GOFLAGS]\"\n"
		if err := os.WriteFile(filepath.Join(bin, program), []byte(script), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	t.Setenv("GOFLAGS", "")
	t.Setenv("GOENV", filepath.Join(bin, "env"))
	writeFile(t, filepath.Join(bin, "env"), "GOPROXY=off\nGOFLAGS=-tags=own\n")
	for command, want := range map[string]string{
		"go test ./...":                       "test -count=1 -v ./... [-tags=own]",
		"go -C api test -failfast .":          "-C api test -count=1 -v . [-tags=own]",
		"go test -C api -v -json .":           "test -C api -count=1 -json . [-tags=own]",
		"GOFLAGS=-count=3 go test":            "test -v [-count=3]",
		"go test -c .":                        "test -c . [-tags=own]",
		"go vet ./...":                        "vet ./... [-tags=own]",
		"go build $GOFLAGS .":                 "build -tags=own . [-tags=own]",
		"go run . -v -count=1":                "run . -v -count=1 [-count=1 -tags=own]",
		"cargo +nightly test -q -- --exact":   "+nightly test --no-fail-fast -- --exact [",
		"cargo test --no-fail-fast":           "test --no-fail-fast [",
		"cargo build -q":                      "build -q [",
		"ctest --output-junit own.xml":        "--output-junit own.xml [",
		"echo gradlew; " + bin + "/gradlew x": "gradlew\n--init-script /",
	} {
		if got, _ := execute(t, install(t, command, bin, Options{}), bin); !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}

func TestTheShimsSelectTests(t *testing.T) {
	bin := newTree(t.TempDir()).resolved
	for _, program := range []string{"cargo", "ctest", "bun", "phpunit"} {
		if err := os.WriteFile(filepath.Join(bin, program), []byte("#!/bin/sh\nprintf '%s ' \"$@\"\n"), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	only := []Test{
		{Unit{Nextest, "shop", ""}, "sums::adds", Passed}, {Unit{CTest, "", ""}, "sums.adds", Passed},
		{Unit{Bun, "", "web/a.test.js"}, "adds", Passed}, {Unit{PHPUnit, "SumTest", "tests/SumTest.php"}, "testAdds", Passed},
	}
	for _, c := range []struct{ command, withOwnFilter, added string }{
		{"cargo test --workspace", "cargo test own", "--workspace --tests -- sums::adds"},
		{"cargo test --lib", "cargo test --lib -- own", "--lib -- sums::adds"},
		{"cargo nextest run --workspace", "cargo nextest run own", "--workspace sums::adds"},
		{"ctest", "ctest -R own", "-R ^(sums.adds)$"},
		{"bun test", "bun test own", " web/a.test.js"},
		{"phpunit", "phpunit --filter own", `--filter /\b(SumTest)::/`},
	} {
		if got, _ := execute(t, install(t, c.command, bin, Options{Only: only}), bin); !strings.Contains(got, c.added) {
			t.Errorf("%s: got %q", c.command, got)
		}
		got, _ := execute(t, install(t, c.withOwnFilter, bin, Options{Only: only}), bin)
		if strings.Contains(got, "adds") || strings.Contains(got, c.added) {
			t.Errorf("%s: got %q", c.withOwnFilter, got)
		}
	}
}

func TestAVersionManagersShimIsNotLoopedWith(t *testing.T) {
	manager, system := t.TempDir(), t.TempDir()
	// As pyenv does for the system's version, it takes itself off PATH and looks again.
	for dir, script := range map[string]string{
		manager: `PATH=$(echo "$PATH" | sed "s,${0%/*}:,,"); found=$(command -v php); PATH=$PATH:${0%/*} exec "$found"`,
		system:  "echo real",
	} {
		if err := os.WriteFile(filepath.Join(dir, "php"), []byte("#!/bin/sh\n"+script), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", manager+":"+system+":"+os.Getenv("PATH"))
	if got, _ := execute(t, install(t, "php", system, Options{}), system); got != "real\n" {
		t.Errorf("got %q", got)
	}
}

func TestTestsSeeTheUsersOwnEnvironment(t *testing.T) {
	needRunner(t, "unittest")
	dir := t.TempDir()
	t.Setenv("PYTHONPATH", filepath.Join(dir, "own"))
	writeFile(t, filepath.Join(dir, "own", "sitecustomize.py"), "import os\nos.environ['OWN'] = 'loaded'\n")
	writeFile(t, filepath.Join(dir, "inner.py"),
		"import unittest\nclass T(unittest.TestCase):\n def test(s): s.fail()\n")
	writeFile(t, filepath.Join(dir, "test_outer.py"), `import os, subprocess, sys, unittest
class T(unittest.TestCase):
    def test_environment(self):
        self.assertEqual((os.environ["OWN"], os.environ["PYTHONPATH"]), ("loaded", os.path.abspath("own")))
    def test_runs_a_runner(self):
        subprocess.run([sys.executable, "-m", "unittest", "inner"])
`)
	// The inner run's summary is not counted. It could be that of a run which no hook reached, though.
	want := "[unittest]: 2 passed, 0 failed, 0 skipped, 0 expected to fail; no flaw\nnameless\n" +
		"passed test_outer.py: T.test_environment\npassed test_outer.py: T.test_runs_a_runner\n"
	if got := describe(runLive(t, "python3 -m unittest", dir, Options{})); got != want {
		t.Errorf("got\n%s", got)
	}
}
