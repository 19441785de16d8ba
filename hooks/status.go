package hooks

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
)

// Status says whether git runs notch's hooks in one checkout.
type Status struct {
	// On is true when a plain commit is judged.
	On bool `json:"on"`
	// Strict is true when a commit made with --no-verify is judged too.
	Strict  bool    `json:"strict"`
	Manager Manager `json:"manager,omitempty"`
	Hooks   []Hook  `json:"hooks"`
	// Problems is empty when all is well, and never when On is false.
	Problems []Problem `json:"problems"`
}

// Hook is one of git's hooks, and the file through which it reaches notch, or would.
type Hook struct {
	Name Name   `json:"name"`
	On   bool   `json:"on"`
	Path string `json:"path"`
}

// ProblemCode names a reason for which hooks do not run.
type ProblemCode string

// The codes of a Problem.
const (
	CodeNotInstalled  ProblemCode = "not_installed"
	CodeHooksPath     ProblemCode = "hooks_path"     // git runs a folder that is not notch's to write
	CodeNotInManager  ProblemCode = "not_in_manager" // a manager runs the hook, and does not call notch
	CodeFolderMissing ProblemCode = "folder_missing" // the manager's folder is not in this checkout
	CodeNotExecutable ProblemCode = "not_executable"
	CodeProgramGone   ProblemCode = "program_gone" // the hook must find notch on PATH
)

// Problem is why some hooks do not run, and the way to turn them on.
type Problem struct {
	Code    ProblemCode `json:"code"`
	Hooks   []Name      `json:"hooks"`
	Message string      `json:"message"`
	Fix     string      `json:"fix"`
	// Lines holds what a person must add by hand.
	Lines []string `json:"lines,omitempty"`
	// Repairable is true when Install puts it right without touching a tracked file.
	Repairable bool `json:"repairable"`
}

const installCommand = "notch hooks install"

// Inspect reports on the hooks of the checkout that holds dir. It writes nothing.
func Inspect(dir string) (*Status, error) {
	l, err := findLayout(context.Background(), dir)
	if err != nil {
		return nil, explain(err, errcode.Failed)
	}
	return l.status(false), nil
}

// status counts the strict guard only where it is wanted, or has been installed.
func (l *layout) status(strict bool) *Status {
	status := &Status{Problems: []Problem{}}
	for _, name := range names() {
		s := l.slot(name)
		if name == ReferenceTransaction && !strict && !l.hasStrict() {
			continue
		}
		problem := l.problem(s)
		on := problem == nil || problem.Code == CodeProgramGone
		status.Hooks = append(status.Hooks, Hook{Name: name, On: on, Path: s.path})
		status.Manager = cmp.Or(status.Manager, s.manager)
		status.On = status.On || on && name == PreCommit
		status.Strict = on && name == ReferenceTransaction
		if problem != nil {
			status.add(name, *problem)
		}
	}
	for i, p := range status.Problems {
		status.Problems[i].Message = p.subject() + p.Message
	}
	return status
}

func (l *layout) hasStrict() bool {
	s := l.slot(ReferenceTransaction)
	paths := []string{s.path, filepath.Join(l.own, string(s.name))}
	return s.calledByHand() || slices.ContainsFunc(paths, func(path string) bool {
		text, _ := readText(path)
		return parse(text).block != ""
	})
}

// add folds the hooks that are off for one reason into one problem.
func (s *Status) add(name Name, p Problem) {
	i := slices.IndexFunc(s.Problems, func(known Problem) bool { return known.Message == p.Message })
	if i < 0 {
		p.Hooks = []Name{name}
		s.Problems = append(s.Problems, p)
		return
	}
	s.Problems[i].Hooks = append(s.Problems[i].Hooks, name)
	s.Problems[i].Lines = append(s.Problems[i].Lines, p.Lines...)
}

func (p Problem) subject() string {
	switch {
	case p.Code == CodeProgramGone:
		return ""
	case len(p.Hooks) == 1:
		return fmt.Sprintf("notch's %s hook is off: ", p.Hooks[0])
	case p.Hooks[0] == PreCommit:
		return "notch's hooks are off: "
	}
	list := strings.ReplaceAll(strings.Trim(fmt.Sprint(p.Hooks), "[]"), " ", " and ")
	return "notch's " + list + " hooks are off: "
}

// problem returns why the hook does not reach notch, or nil.
func (l *layout) problem(s slot) *Problem {
	text, _ := os.ReadFile(s.path)
	found := parse(string(text))
	switch {
	case l.configured[s.name].Off:
		setting := "hook." + string(s.name) + ".enabled"
		return &Problem{
			Code:    CodeHooksPath,
			Message: setting + " is false, which turns it off until you remove that setting",
			Fix:     "git config --show-origin " + setting,
		}
	case s.manager == ManagerGitConfig:
	case s.manager == ManagerHusky && !disk.Exists(filepath.Join(l.used, "h")) && !disk.Exists(s.entry):
		return &Problem{
			Code:    CodeFolderMissing,
			Message: l.why + ", which husky has not made in " + l.root,
			Fix:     "cd " + shell.Quote(l.root) + " && npx husky",
		}
	case found.block == "" && !s.calledByHand():
		return l.missingProblem(s)
	case !executable(s.entry):
		return notExecutable(s.entry)
	case s.access == private && !executable(s.path):
		return notExecutable(s.path)
	case s.access == private && found.block != "" && !executable(found.program()):
		return &Problem{
			Code:    CodeProgramGone,
			Message: "the hooks look for notch at " + found.program() + ", where it no longer is, and then on PATH",
			Fix:     installCommand, Repairable: true,
		}
	}
	return nil
}

func notExecutable(path string) *Problem {
	return &Problem{Code: CodeNotExecutable, Message: path + " is not executable", Fix: "chmod +x " + shell.Quote(path)}
}

// missingProblem is the problem of a slot that does not call notch.
func (l *layout) missingProblem(s slot) *Problem {
	switch {
	case s.access == private:
		return &Problem{
			Code:    CodeNotInstalled,
			Message: "not installed in " + filepath.Dir(s.path), Fix: installCommand, Repairable: true,
		}
	case s.access == tracked:
		return &Problem{
			Code: CodeNotInManager, Fix: installCommand,
			Message: l.why + ", so husky runs the scripts in " + filepath.Dir(s.path) + ", and they do not call notch",
		}
	case l.used == os.DevNull:
		return &Problem{
			Code:    CodeHooksPath,
			Message: l.why + ", which turns every hook off until you remove that setting",
			Fix:     "git config --show-origin core.hooksPath",
		}
	case s.manager == ManagerLefthook:
		return &Problem{
			Code: CodeNotInManager, Message: "lefthook runs only what " + s.path + " lists",
			Lines: lefthookLines(s.path, s.name),
			Fix:   "merge these lines into " + shell.Quote(s.path) + ", then run: lefthook install",
		}
	}
	line := s.name.sharedCommand(" || exit 1")
	if s.name == ReferenceTransaction {
		line = `[ "$1" != prepared ] || ` + line
	}
	return &Problem{
		Code:    CodeHooksPath,
		Message: l.why + ", which notch leaves alone", Lines: []string{string(s.name) + ": " + line},
		Fix: "add each line to the hook of that name in " + shell.Quote(l.used) +
			" (a new one starts with #!/bin/sh, and is executable)",
	}
}
