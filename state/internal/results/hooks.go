package results

import (
	"cmp"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/notch/notch/internal/process"
)

//go:embed hooks
var hookFiles embed.FS

// Hooks is a temporary folder from which one command's runners are made to report each test. It reaches them through
// the environment, so nothing is added to the project, and it does not matter what script starts them.
type Hooks struct {
	// Command and Env are to be run in place of the given ones.
	Command string
	Env     []string

	dir     string
	reports *projectReports
}

// Install prepares the hooks for a command that is about to run in dir. Call Remove after Reader.Finish.
func Install(command, dir string, env []string, options Options) (*Hooks, error) {
	folder, err := os.MkdirTemp("", "notch-results-")
	if err != nil {
		return nil, err
	}
	t := newTree(dir)
	// Coverage tools ignore files under node_modules, so the hooks stay out of their reports.
	h := &Hooks{Env: slices.Clone(env), dir: filepath.Join(newTree(folder).resolved, "node_modules")}
	h.Command = withUncachedGradle(command, h.path("uncached.gradle"))
	h.reports = noteReports(t, cmp.Or(options.Report, usualReports(command)))
	if err := h.write(t, options.Only); err != nil {
		h.Remove()
		return nil, err
	}
	h.setVariables()
	return h, nil
}

// Remove deletes the folder.
func (h *Hooks) Remove() { _ = os.RemoveAll(filepath.Dir(h.dir)) }

func (h *Hooks) path(names ...string) string { return filepath.Join(h.dir, filepath.Join(names...)) }

func (h *Hooks) write(t *tree, only []Test) error {
	files, err := fs.Sub(hookFiles, "hooks")
	if err != nil {
		return err
	}
	if err := os.CopyFS(h.dir, files); err != nil {
		return err
	}
	for _, folder := range []string{"bin", "reports"} {
		if err := os.Mkdir(h.path(folder), 0o700); err != nil {
			return err
		}
	}
	for name, text := range selections(t, only) {
		if err := os.WriteFile(h.path(name), []byte(text), 0o600); err != nil {
			return err
		}
	}
	return h.writeShims()
}

// writeShims covers only the programs that are installed, so that a script which looks for one is not misled.
func (h *Hooks) writeShims() error {
	bash, found := process.Find("bash")
	if !found {
		return nil // running the command will say so
	}
	// With -p, bash does not source BASH_ENV, which might run the shimmed program again.
	script := fmt.Sprintf("#!%s -p\n. \"${0%%/bin/*}/shim.bash\"\n", bash)
	if err := os.WriteFile(h.path("shim"), []byte(script), 0o700); err != nil {
		return err
	}
	folders := filepath.SplitList(h.variable("PATH"))
	for _, program := range shimmed() {
		isThere := func(folder string) bool {
			_, found := process.Find(filepath.Join(folder, program))
			return filepath.IsAbs(folder) && found
		}
		if !slices.ContainsFunc(folders, isThere) {
			continue
		}
		if err := os.Symlink(h.path("shim"), h.path("bin", program)); err != nil {
			return err
		}
	}
	return nil
}

func (h *Hooks) setVariables() {
	list := string(filepath.ListSeparator)
	if h.variable("PATH") != "" {
		h.prepend("PATH", h.path("bin"), list)
	}
	h.prepend("PYTHONPATH", h.path("python"), list)
	h.prepend("NODE_OPTIONS", `--require "`+h.path("preload.cjs")+`"`, " ")
	h.prepend("SPEC_OPTS", `--require "`+h.path("rspec.rb")+`"`, " ")
	// This is the fallback for a script that replaces PYTHONPATH. If the Python hook does load, it removes the option.
	h.prepend("PYTEST_ADDOPTS", `--junitxml="`+h.path("reports", "junit.pytest")+`"`, " ")
	// Setting GOFLAGS overrides the value stored by `go env -w`, so that value is carried over.
	h.setDefault("GOFLAGS", storedGoFlags(h.variable))
	h.prepend("GOFLAGS", "-v -count=1", " ")
	h.setDefault("GOTESTSUM_JSONFILE", h.path("reports", "gotestsum.go"))
	h.set("NEXTEST_STATUS_LEVEL", "skip")
	h.set("TURBO_FORCE", "true")
	h.set("NX_SKIP_NX_CACHE", "true")
}

func (h *Hooks) variable(name string) string {
	for _, entry := range slices.Backward(h.Env) {
		if value, found := strings.CutPrefix(entry, name+"="); found {
			return value
		}
	}
	return ""
}

func (h *Hooks) set(name, value string) {
	h.Env = slices.DeleteFunc(h.Env, func(entry string) bool { return strings.HasPrefix(entry, name+"=") })
	h.Env = append(h.Env, name+"="+value)
}

func (h *Hooks) setDefault(name, value string) { h.set(name, cmp.Or(h.variable(name), value)) }

func (h *Hooks) prepend(name, value, separator string) {
	if own := h.variable(name); own != "" {
		value += separator + own
	}
	h.set(name, value)
}

// hookOutput is what the hooks have written by the time that a command ends.
type hookOutput struct {
	// reports has one for each time that a runner ran.
	reports []Run
	// junit is the sum of the project's own reports.
	junit Run
	// verboseGo reports that all that `go test -v` printed is in the output.
	verboseGo bool
	narrowed  bool
	// pytestJUnit reports that pytest has written JUnit XML, which does not show that a run was cut short.
	pytestJUnit bool
	// nextest reports that cargo was asked for that runner.
	nextest bool
}

func (h *Hooks) collect(t *tree) hookOutput {
	if h == nil {
		return hookOutput{}
	}
	exists := func(name string) bool {
		_, err := os.Stat(h.path(name))
		return err == nil
	}
	left := hookOutput{
		junit: h.reports.read(), nextest: exists("nextest"),
		narrowed: exists("narrowed"), pytestJUnit: exists("reports/junit.pytest"),
		verboseGo: exists("verbose-go") && !strings.Contains(strings.ReplaceAll(h.Command, "||", ""), "|"),
	}
	entries, _ := os.ReadDir(h.path("reports"))
	for _, entry := range entries {
		_, kind, _ := strings.Cut(entry.Name(), ".")
		left.reports = append(left.reports, readReport(t, h.path("reports", entry.Name()), kind))
	}
	return left
}
