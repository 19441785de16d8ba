package plan

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
)

const (
	tasksFile       = "tasks.md"
	progressFile    = "PROGRESS.md"
	journalDir      = "journal"
	logDir          = "Implementation Logs"
	reviewDir       = "reviews"
	discoveriesFile = "discoveries.ndjson"
	archiveDir      = "archive"
)

// Location says where a plan and its state lie, in slash paths.
type Location struct {
	File     string
	Name     string // the folder's name, or the stem of <name>.md
	StateDir string
}

// Patterns returns what is governed where notch.toml names no plans, the layout for new plans first.
// Adding to it would change the verdict on past commits.
func Patterns() []string {
	return []string{
		".spec-workflow/specs/*/tasks.md",
		".kiro/specs/*/tasks.md",
		"specs/*/tasks.md",
		".specify/specs/*/tasks.md",
		"openspec/changes/*/tasks.md",
		".shinchan-docs/*/PROGRESS.md",
		"docs/**/plans/*.md",
	}
}

// Locate returns the location of the plan in file. State lies beside a tasks.md
// or PROGRESS.md, and for any other <name>.md in <name>/. A Conductor track is named for its folder.
func Locate(file string) Location {
	file = path.Clean(file)
	dir := path.Dir(file)
	base := path.Base(file)
	stem := cmp.Or(strings.TrimSuffix(base, path.Ext(base)), base)
	switch {
	case isTrack(file):
		return Location{file, path.Base(dir), path.Join(dir, stem)}
	case stem == base || strings.Trim(stem, ".") == "": // a folder cannot have the file's own name
		return Location{file, base, file + ".state"}
	case base != tasksFile && base != progressFile:
		return Location{file, stem, path.Join(dir, stem)}
	case dir == "." || dir == "/":
		return Location{file, stem, dir}
	default:
		return Location{file, path.Base(dir), dir}
	}
}

// StoredName returns the name under which a clone stores its local, uncommitted state of the plan. It is always the
// same for a given file.
func (l Location) StoredName() string {
	if isTrack(l.File) {
		return path.Base(l.StateDir)
	}
	return l.Name
}

// Folder returns the folder that holds this plan with its documents and nothing else, or "" if it has none.
func (l Location) Folder() string {
	dir := path.Dir(l.File)
	known := func(pattern string) bool { return doublestar.MatchUnvalidated("**/"+pattern, l.File) }
	if isTrack(l.File) || dir == l.StateDir && (slices.ContainsFunc(Patterns(), known) || l.isOpenSpecChange()) {
		return dir
	}
	return ""
}

func (l Location) isOpenSpecChange() bool {
	return strings.Contains("/"+l.StateDir, "/openspec/changes/")
}

// JournalDir returns the folder of the plan's journals.
func (l Location) JournalDir() string { return path.Join(l.StateDir, journalDir) }

// Journal returns the journal of a task.
func (l Location) Journal(id ID) string {
	return path.Join(l.JournalDir(), string(id)+".ndjson")
}

// TaskOfJournal undoes Journal. It reports false for any other file, the plan's own journal too.
func (l Location) TaskOfJournal(file string) (ID, bool) {
	id := ID(strings.TrimSuffix(path.Base(file), ".ndjson"))
	return id, l.Journal(id) == file && file != l.PlanJournal()
}

// PlanJournal returns the journal of the plan itself. No ID opens with "_", so it is no task's.
func (l Location) PlanJournal() string { return l.Journal("_plan") }

// Discoveries returns the plan's discovery board.
func (l Location) Discoveries() string { return path.Join(l.StateDir, discoveriesFile) }

// LogDir returns the folder of the plan's implementation logs.
func (l Location) LogDir() string { return path.Join(l.StateDir, logDir) }

// ReviewDir returns the folder of the plan's review reports.
func (l Location) ReviewDir() string { return path.Join(l.StateDir, reviewDir) }

// Owns reports whether the clean slash path is one of the plan's state files.
func (l Location) Owns(path string) bool {
	if path == l.File {
		return true
	}
	rest, ok := strings.CutPrefix(path, strings.TrimSuffix(l.StateDir, "/")+"/")
	return (ok || l.StateDir == ".") && isState(rest)
}

// isState reports whether a path relative to a state folder is a state file.
func isState(rel string) bool {
	dir, _, nested := strings.Cut(rel, "/")
	return rel == discoveriesFile || nested && (dir == journalDir || dir == logDir || dir == reviewDir)
}

// Archived returns where the plan goes when it is retired on day. The pattern
// of the plan's own layout does not match that place.
func (l Location) Archived(day time.Time) Location {
	base := path.Base(l.File)
	if isTrack(l.File) {
		return Locate(path.Join(l.File, "../../..", archiveDir, l.Name, base))
	}
	if path.Dir(l.File) != l.StateDir {
		return Locate(path.Join(path.Dir(l.File), archiveDir, base))
	}
	parent := path.Dir(l.StateDir)
	in := func(dir string) bool { return strings.HasSuffix("/"+parent, "/"+dir) }
	switch {
	case in(".spec-workflow/specs"), in(".kiro/specs"):
		return Locate(path.Join(path.Dir(parent), archiveDir, "specs", l.Name, base))
	case l.isOpenSpecChange() && !opensWithDate(l.Name):
		return Locate(path.Join(parent, archiveDir, day.Format(time.DateOnly)+"-"+l.Name, base))
	default:
		return Locate(path.Join(parent, archiveDir, l.Name, base))
	}
}

func opensWithDate(name string) bool {
	_, err := time.Parse(time.DateOnly, name[:min(len(name), len(time.DateOnly))])
	return err == nil
}

// Discover returns the plans under root that the patterns match, sorted by file.
// A log or review of one plan is never itself a plan.
func Discover(root fs.FS, patterns []string) ([]Location, error) {
	var files []string
	for _, pattern := range patterns {
		matches, err := doublestar.Glob(root, path.Clean(pattern), doublestar.WithFilesOnly(),
			doublestar.WithNoFollow())
		if err != nil {
			return nil, fmt.Errorf("find plans matching %q: %w", pattern, err)
		}
		files = append(files, matches...)
	}
	slices.Sort(files)
	files = slices.Compact(files)
	found := func(l Location) bool {
		_, ok := slices.BinarySearch(files, l.File)
		return ok
	}
	var plans []Location
	for _, file := range files {
		if !slices.ContainsFunc(stateOwners(file), found) {
			plans = append(plans, Locate(file))
		}
	}
	return plans, nil
}

// PossibleOwners returns the plans that the patterns match and that would own path
// as a state file, whether or not they exist.
func PossibleOwners(path string, patterns []string) []Location {
	return slices.DeleteFunc(append(stateOwners(path), Locate(path)), func(l Location) bool {
		return !slices.ContainsFunc(patterns, l.matches)
	})
}

func (l Location) matches(pattern string) bool {
	ok, _ := doublestar.Match(path.Clean(pattern), l.File) // a malformed pattern matches nothing
	return ok
}

// stateOwners returns every plan that would keep file in its state folder.
func stateOwners(file string) []Location {
	var owners []Location
	dir := ""
	for part := range strings.SplitAfterSeq(file, "/") {
		if isState(file[len(dir):]) {
			plans := [...]string{dir + tasksFile, dir + progressFile, strings.TrimSuffix(dir, "/") + ".md"}
			for _, plan := range plans {
				if l := Locate(plan); l.Owns(file) {
					owners = append(owners, l)
				}
			}
		}
		dir += part
	}
	return owners
}
