package runner

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/check"
	"github.com/notch/notch/state/internal/editable"
	"github.com/notch/notch/state/internal/flow/evidence"
)

// redirection keeps one check's Python from importing the project from another checkout.
type redirection struct {
	session *Session
	// prefixes are the user's own Python environments that the check may use. before is their editable-install pointers
	// from before the check.
	prefixes []string
	before   editable.Pointers
	// pointer is one of those files that leads to another checkout, or "". If it is set, the redirecting script writes
	// to the file receipt to show that it ran.
	pointer, receipt string
}

// redirectPython changes a command so that its Python loads the script of package editable.
func (s *Session) redirectPython(spec *check.Spec) (*redirection, error) {
	r := &redirection{session: s}
	if s.inHome() {
		return r, nil
	}
	folder := s.job.Snapshot.Repo.Private("python")
	if err := editable.WriteScript(folder); err != nil {
		return nil, err
	}
	checkouts := s.checkouts()
	env := environment(spec.Env)
	env.set("PYTHONPATH", strings.TrimSuffix(folder+":"+env.get("PYTHONPATH"), ":"))
	env.set(editable.CheckedVariable, s.dir)
	env.set(editable.CheckoutsVariable, strings.Join(checkouts, "\n"))
	env.unset(editable.ReceiptVariable)
	if strings.Contains(spec.Command, "PYTHONPATH=") {
		spec.Command = shell.PrefixValue(spec.Command, "PYTHONPATH", shell.Quote(folder)+":")
	}
	r.prefixes = s.sharedPythons(env, spec.Command)
	r.before = editable.Read(r.prefixes)
	r.pointer = r.before.Into(slices.DeleteFunc(checkouts, func(root string) bool { return root == s.dir }))
	if r.pointer != "" {
		r.receipt = spec.OutputPath + ".python"
		if err := disk.Replace(r.receipt, nil); err != nil {
			return nil, err
		}
		env.set(editable.ReceiptVariable, r.receipt)
	}
	spec.Env = env
	return r, nil
}

// sharedPythons returns the prefixes of the environments, outside the session's folder, that are active, on PATH or
// named by the command.
func (s *Session) sharedPythons(env environment, command string) []string {
	prefixes := []string{env.get("VIRTUAL_ENV"), env.get("CONDA_PREFIX")}
	for _, bin := range filepath.SplitList(env.get("PATH")) {
		if disk.Exists(filepath.Join(bin, "..", "pyvenv.cfg")) {
			prefixes = append(prefixes, filepath.Dir(filepath.Clean(bin)))
		}
	}
	for word := range strings.FieldsSeq(command) {
		if prefix, _, found := strings.Cut(strings.Trim(word, `"'`), "/bin/py"); found {
			prefixes = append(prefixes, prefix)
		}
	}
	slices.Sort(prefixes)
	return slices.DeleteFunc(slices.Compact(prefixes), func(prefix string) bool {
		_, own := disk.Within(s.dir, prefix)
		return own || !filepath.IsAbs(prefix)
	})
}

// finish undoes what the check did to the user's Python environments. It refuses the result if Python ran without the
// redirecting script, and so may have imported another checkout's code.
func (r *redirection) finish(c evidence.Check, ran check.Result) error {
	var takeBackErr error
	if s := r.session; s.dir != s.job.Work.Root {
		takeBackErr = editable.Read(r.prefixes).TakeBack(r.before, s.dir, s.job.Snapshot.Repo.Home.Root)
	}
	if r.pointer == "" {
		return takeBackErr
	}
	receipt, err := os.ReadFile(r.receipt)
	if err := errors.Join(takeBackErr, err, os.Remove(r.receipt)); err != nil {
		return err
	}
	if c.Name == evidence.CheckSetup || !isolatesPython(c.Command) && (len(receipt) > 0 || !ranPythonTests(ran)) {
		return nil
	}
	return fault.Refused(errcode.LoadsHome, "check %s would test another checkout's code, so it counts for nothing. "+
		"%s leads Python there. notch redirects that through PYTHONPATH, which this check's Python ignores "+
		"(-I, -E) or is not given. Have the command keep PYTHONPATH, as in PYTHONPATH=src:$PYTHONPATH; or have "+
		"checks.setup install the project into a .venv of its own, and test with that", c.Name, r.pointer).
		WithFix("%s", r.session.job.Again())
}

func isolatesPython(command string) bool {
	return regexp.MustCompile(`python[0-9.]*["']?( +-[a-zA-Z]+)*? +-[bBdOqsuv]*[IE]`).MatchString(command)
}

func ranPythonTests(ran check.Result) bool {
	return ran.Tests != nil &&
		(strings.Contains(ran.Tests.Runner, "pytest") || strings.Contains(ran.Tests.Runner, "unittest"))
}
