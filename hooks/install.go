package hooks

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2/maybe"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
)

const (
	// keptFolder is a sibling of the hooks folder. It holds the user's hooks that could not take notch's block.
	keptFolder = "hooks.before-notch"
	// folderMark is a file that marks a hooks folder as created by notch.
	folderMark = ".made-by-notch"
)

// InstallRequest says where to install the hooks, and what they need to know.
type InstallRequest struct {
	// Root is the root of a checkout.
	Root string
	// Program is the absolute path of notch. The hooks fall back on PATH.
	Program string
	// Plans holds the patterns of plan files, by which a hook tells a plan change when notch is gone.
	Plans []string
	// Strict adds the guard that --no-verify does not skip. Once added, it stays until Uninstall.
	Strict bool
	// EditTracked lets Install add its block to husky's scripts, which are committed.
	EditTracked bool
}

// Outcome says what Install did about the pre-commit hook.
type Outcome string

// The outcomes of Install.
const (
	OutcomeCreated   Outcome = "created"
	OutcomeJoined    Outcome = "joined"    // it runs before a hook that was there
	OutcomeRefreshed Outcome = "refreshed" // it was there already
	OutcomeOff       Outcome = "off"       // the Status says why
)

// InstallResult is the result of Install.
type InstallResult struct {
	Outcome Outcome `json:"outcome"`
	*Status
	// Changes says what became of the user's own files.
	Changes []string `json:"changes,omitempty"`

	edited []string // the tracked files
}

// Install has git call notch before each commit, in every worktree. It is safe to repeat.
// A hook that it may not write is no error: the Status then has the lines to add.
func Install(request InstallRequest) (*InstallResult, error) {
	ctx := context.Background()
	l, err := findLayout(ctx, request.Root)
	if err != nil {
		return nil, explain(err, errcode.HookNotInstalled)
	}
	result := &InstallResult{Outcome: OutcomeRefreshed}
	strict := request.Strict || l.hasStrict()
	watch := watched(ctx, l.root, request.Plans)
	ours := block{program: shell.Quote(request.Program), plans: request.Plans, watch: watch}
	for _, name := range names() {
		s := l.slot(name)
		wanted := name != ReferenceTransaction || strict
		if !wanted || !l.isWritable(s, request.EditTracked) || s.calledByHand() {
			continue
		}
		ours.name = name
		outcome, err := result.install(s, ours)
		if err != nil {
			return nil, explain(fmt.Errorf("install the %s hook: %w", name, err), errcode.HookNotInstalled)
		}
		if name == PreCommit {
			result.Outcome = outcome
		}
	}
	result.Status = l.status(strict)
	if !result.On {
		result.Outcome = OutcomeOff
	}
	if result.On && l.isHusky() {
		if err := l.linkProgram(request.Program); err != nil {
			return nil, explain(err, errcode.HookNotInstalled)
		}
	}
	if len(result.edited) > 0 {
		result.addChange("Commit %s, so that tasks' worktrees have them too.", strings.Join(result.edited, ", "))
	}
	return result, nil
}

// isWritable reports whether Install may write the slot's file. husky's generated folder is left for husky to make.
func (l *layout) isWritable(s slot, editTracked bool) bool {
	if s.access == private {
		return s.manager != ManagerHusky || disk.Exists(l.used)
	}
	return s.access == tracked && editTracked
}

func (l *layout) programLink() string { return filepath.Join(filepath.Dir(l.own), programLink) }

func (l *layout) linkProgram(program string) error {
	l.unlinkProgram()
	if err := os.MkdirAll(filepath.Dir(l.programLink()), 0o777); err != nil {
		return err
	}
	return os.Symlink(program, l.programLink())
}

// unlinkProgram removes the link, and the folders above it that are then empty.
func (l *layout) unlinkProgram() {
	for path := l.programLink(); path != filepath.Dir(l.own); path = filepath.Dir(path) {
		if err := os.Remove(path); err != nil {
			return
		}
	}
}

func (i *InstallResult) addChange(format string, args ...any) {
	i.Changes = append(i.Changes, fmt.Sprintf(format, args...))
}

func (i *InstallResult) install(s slot, ours block) (Outcome, error) {
	text, err := readText(s.path)
	theirs := parse(text)
	if err != nil || theirs.unclosed {
		return "", errors.Join(err, unclosed(s.path, theirs))
	}
	if s.access == tracked {
		ours.program = linkedProgram
	}
	outcome := OutcomeJoined
	switch {
	case theirs.block != "":
		outcome, ours.made = OutcomeRefreshed, theirs.isMadeByNotch()
	case !disk.Exists(s.path):
		outcome, ours.made = OutcomeCreated, true
		theirs.before = shebang
		err = makeFolder(filepath.Dir(s.path))
	case s.access == tracked && !isRegular(s.path):
		return "", fault.BadInput(errcode.HookNotInstalled,
			"%s is a link, and notch edits nothing through one", s.path).
			WithFix("add this line to the script: %s", s.name.sharedCommand(" || exit 1"))
	case s.access == tracked:
	// A shell script stays where it is, since it may depend on its own name or folder. A reference-transaction hook is
	// moved even so, because both it and notch must read the same input.
	case theirs.isShell() && executable(s.path) && s.name != ReferenceTransaction:
		i.addChange("Your %s hook still runs, after a marked block that calls notch.", s.name)
	default:
		if err := moveAside(s.path, s.name); err != nil {
			return "", err
		}
		ours.made = true
		theirs = script{before: shebang}
		i.addChange("Your %s hook is now %s, and runs as before.", s.name, keptPath(s.path, s.name))
	}
	ours.wraps = ours.made && s.access == private && isKept(s.path, s.name)
	updated := theirs.before + ours.String() + theirs.after
	if err != nil || updated == text {
		return outcome, err
	}
	if s.access == tracked {
		i.edited = append(i.edited, filepath.Join(filepath.Base(filepath.Dir(s.path)), string(s.name)))
	}
	return outcome, maybe.WriteFile(s.path, []byte(updated), 0o777)
}

func unclosed(path string, s script) error {
	if !s.unclosed {
		return nil
	}
	return fault.BadInput(errcode.HookDamaged,
		"%s has the line %q and not %q, so notch cannot tell its block from your lines", path, blockStart, blockEnd).
		WithFix("delete the notch block from %s by hand, then run the same command again", shell.Quote(path))
}

func isRegular(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode().IsRegular()
}

func makeFolder(folder string) error {
	err := os.Mkdir(folder, 0o777)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, folderMark), nil, 0o666)
}

// keptPath returns where the user's hook at path is moved to. It keeps its file name and its folder depth, since it may
// depend on either.
func keptPath(path string, name Name) string {
	return filepath.Join(filepath.Dir(filepath.Dir(path)), keptFolder, string(name))
}

// isKept reports whether a hook of the user's has been moved aside from path.
func isKept(path string, name Name) bool {
	kept := keptPath(path, name)
	return disk.Exists(kept) && !isNeighbourLink(kept, filepath.Dir(path))
}

func neighbourLink(folder, name string) string {
	return filepath.Join("..", filepath.Base(folder), name)
}

func isNeighbourLink(path, folder string) bool {
	target, err := os.Readlink(path)
	return err == nil && target == neighbourLink(folder, filepath.Base(path))
}

// moveAside moves a hook that cannot take the block: a link, another language, or one
// that is switched off. It gets links to its neighbours, which it may read or run.
func moveAside(path string, name Name) error {
	folder, kept := filepath.Dir(path), keptPath(path, name)
	if isKept(path, name) {
		return fault.BadInput(errcode.HookNotInstalled,
			"%s would move to %s, where an earlier hook of yours lies", path, kept).
			WithFix("remove the one that you no longer want, then run: %s", installCommand)
	}
	neighbours, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(kept), 0o777); err != nil {
		return err
	}
	for _, entry := range neighbours {
		if other := entry.Name(); other != filepath.Base(path) && filepath.Ext(other) != ".sample" {
			_ = os.Symlink(neighbourLink(folder, other), filepath.Join(filepath.Dir(kept), other))
		}
	}
	return os.Rename(path, kept)
}
