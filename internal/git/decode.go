package git

import (
	"errors"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// go-git's own decoders link in OpenPGP, gob and JPEG, whose start-up every command would pay for.

var errMalformed = errors.New("it is malformed")

func (h *History) decodeCommit(id OID, data []byte) (*Revision, error) {
	headers, message, _ := strings.Cut(string(data), "\n\n")
	subject, _, _ := strings.Cut(strings.TrimSpace(message), "\n")
	revision := &Revision{ID: id, Subject: strings.TrimSpace(subject)}
	// A header's further lines, such as a signature's, open with a space and so have no key.
	for line := range strings.SplitSeq(headers, "\n") {
		switch key, value, _ := strings.Cut(line, " "); key {
		case "tree":
			revision.Files = Tree{h, plumbing.NewHash(value)}
		case "parent":
			revision.Parents = append(revision.Parents, OID(value))
		case "author":
			name, _, _ := strings.Cut(value, "<")
			revision.Author = strings.TrimSpace(name)
		}
	}
	if revision.Files.hash.IsZero() {
		return nil, errMalformed
	}
	return revision, nil
}

type treeEntry struct {
	Name string
	Mode filemode.FileMode
	Hash plumbing.Hash
}

// decodeTree reads entries of an octal mode, a space, a name, a NUL and a hash.
func decodeTree(data []byte) ([]treeEntry, error) {
	var entries []treeEntry
	for rest := string(data); rest != ""; {
		var entry treeEntry
		head, after, _ := strings.Cut(rest, "\x00")
		mode, name, _ := strings.Cut(head, " ")
		var err error
		if entry.Mode, err = filemode.New(mode); err != nil || len(after) < len(entry.Hash) {
			return nil, errMalformed
		}
		entry.Name, rest = name, after[copy(entry.Hash[:], after):]
		entries = append(entries, entry)
	}
	return entries, nil
}
