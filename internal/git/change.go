package git

import (
	"slices"
	"strings"
)

// Change is how one file differs between two trees. A moved file is a deletion and a creation.
type Change struct {
	Path             string
	Created, Deleted bool
	Added, Removed   int // lines; counted by DiffStat alone, and zero for a binary file
	LinkFrom, LinkTo OID // the commit, on a side where the path is a submodule
	Before, After    Entry
	// from and to are the two sides as an index takes them: "MODE OID", with zeros for a side that lacks the path.
	from, to string
}

// Entry is a file or a symbolic link in a tree. It is zero where the tree has neither at that path.
type Entry struct {
	Blob    OID
	Symlink bool
}

// LinkMode is the mode of a submodule in a tree or an index.
const LinkMode = "160000"

// rawChange reads ":MODE MODE OID OID STATUS".
func rawChange(record, path string) Change {
	fields := strings.Fields(record[1:])
	change := Change{Path: path, Created: fields[4] == "A", Deleted: fields[4] == "D"}
	change.from = fields[0] + " " + fields[2]
	change.to = fields[1] + " " + fields[3]
	change.Before = entryOf(fields[0], fields[2])
	change.After = entryOf(fields[1], fields[3])
	if fields[0] == LinkMode {
		change.LinkFrom = OID(fields[2])
	}
	if fields[1] == LinkMode {
		change.LinkTo = OID(fields[3])
	}
	return change
}

func entryOf(mode, object string) Entry {
	if mode == LinkMode || mode == "000000" {
		return Entry{}
	}
	return Entry{Blob: OID(object), Symlink: mode == "120000"}
}

// Paths returns the path of each change.
func Paths(changes []Change) []string {
	names := make([]string, len(changes))
	for i, change := range changes {
		names[i] = change.Path
	}
	return names
}

// HoldsCode reports whether any of the changes is to a file other than a state file.
func HoldsCode(changes []Change, isState func(path string) bool) bool {
	return slices.ContainsFunc(changes, func(c Change) bool { return !isState(c.Path) })
}

// WithoutState deletes, in place, the changes to state files.
func WithoutState(changes []Change, isState func(path string) bool) []Change {
	return slices.DeleteFunc(changes, func(c Change) bool { return isState(c.Path) })
}
