// Package revisions owns reading history in bulk, as audit does: ranges of commits, and each commit's files.
package revisions

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/limit"
	"github.com/notch/notch/state/errcode"
)

// Reader reads commits, trees and files. It is safe for concurrent use.
// go-git decodes them, but `git cat-file --batch` supplies the bytes: go-git cannot open many ordinary repositories.
type Reader struct {
	checkout git.Checkout
	commits  recent[*Revision]
	trees    recent[[]object.TreeEntry]
	blobs    recent[[]byte]

	pipe    sync.Mutex
	objects git.Batch
	// isPartial is asked only when an object is missing.
	isPartial func() bool
}

// Open returns a reader, which the caller closes.
func Open(ctx context.Context, c git.Checkout) (*Reader, error) {
	h := &Reader{checkout: c, isPartial: func() bool { return isPartial(ctx, c) }}
	h.trees.fewest = treesOfAChange
	h.objects.Command = func() *exec.Cmd { return c.Command("cat-file", "--batch").Process(ctx) }
	if err := h.objects.Start(); err != nil {
		return nil, fmt.Errorf("start git cat-file: %w", err)
	}
	return h, nil
}

// Close ends the git process.
func (h *Reader) Close() { h.objects.Close() }

// Revision is a commit that has been read.
type Revision struct {
	ID      git.OID
	Parents []git.OID
	Author  string
	Subject string
	Files   Tree
}

// Commit reads a commit.
func (h *Reader) Commit(id git.OID) (*Revision, error) {
	return load(h, &h.commits, plumbing.NewHash(string(id)), "", func(data []byte) (*Revision, error) {
		var commit object.Commit
		if err := commit.Decode(encoded(plumbing.CommitObject, data)); err != nil {
			return nil, err
		}
		subject, _, _ := strings.Cut(strings.TrimSpace(commit.Message), "\n")
		revision := &Revision{
			ID:      id,
			Author:  commit.Author.Name,
			Subject: strings.TrimSpace(subject),
			Files:   Tree{h, commit.TreeHash},
		}
		for _, parent := range commit.ParentHashes {
			revision.Parents = append(revision.Parents, git.OID(parent.String()))
		}
		return revision, nil
	})
}

// entries returns a tree's entries in git's order. The zero hash is an empty tree.
func (h *Reader) entries(hash plumbing.Hash) ([]object.TreeEntry, error) {
	if hash.IsZero() {
		return nil, nil
	}
	return load(h, &h.trees, hash, "", func(data []byte) ([]object.TreeEntry, error) {
		var tree object.Tree
		err := tree.Decode(encoded(plumbing.TreeObject, data))
		if !slices.IsSortedFunc(tree.Entries, compareEntries) {
			// git writes no such tree, but it checks one out.
			slices.SortStableFunc(tree.Entries, compareEntries)
		}
		return tree.Entries, err
	})
}

func (h *Reader) blob(hash plumbing.Hash, name string) ([]byte, error) {
	return load(h, &h.blobs, hash, name, func(data []byte) ([]byte, error) { return data, nil })
}

// unhashed spares go-git's decoders from hashing each object again, for a name that nothing here reads.
type unhashed struct{ plumbing.MemoryObject }

func (*unhashed) Hash() plumbing.Hash { return plumbing.ZeroHash }

func encoded(kind plumbing.ObjectType, data []byte) plumbing.EncodedObject {
	var o unhashed
	o.SetType(kind)
	_, _ = o.Write(data)
	return &o
}

// load returns an object from the cache, or else from git. Only a file has a name, which sets its size limit.
func load[T any](
	h *Reader, cache *recent[T], hash plumbing.Hash, name string, decode func([]byte) (T, error),
) (T, error) {
	value, found := cache.get(hash)
	if found {
		return value, nil
	}
	raw, err := h.fetch(hash, name)
	if limit.Exceeded(err) != nil {
		return value, err
	}
	if err != nil && raw == nil && h.isPartial() {
		return value, fault.BadInput(errcode.BadObject,
			"this is a partial clone, and git could not fetch object %s from its remote", hash).
			WithFix("make this work with no prompt, then run the same command again: git fetch")
	}
	if err == nil {
		value, err = decode(raw)
	}
	if err != nil {
		return value, fault.BadInput(errcode.BadObject, "git object %s cannot be read: %v", hash, err).
			WithFix("git fsck")
	}
	cache.put(hash, value, len(raw))
	return value, nil
}

func isPartial(ctx context.Context, c git.Checkout) bool {
	return c.Command("config", "--get-regexp", `^remote\..*\.promisor$`).Run(ctx) == nil
}

func (h *Reader) fetch(hash plumbing.Hash, name string) ([]byte, error) {
	h.pipe.Lock()
	defer h.pipe.Unlock()
	header, err := h.objects.Ask(hash.String() + "\n")
	if err != nil {
		return nil, err
	}
	fields := strings.Fields(header)
	if len(fields) != 3 {
		return nil, errors.New("this clone lacks it")
	}
	size, err := strconv.ParseInt(fields[2], 10, 64)
	if err != nil {
		return nil, err
	}
	if err := limit.Check(name, size); err != nil && name != "" {
		h.objects.Skip()
		return nil, err
	}
	return h.objects.Content(size)
}

// cacheBytes bounds each kind of object that a Reader keeps. Neighbouring commits share nearly all of theirs.
const cacheBytes = 2 << 20

// treesOfAChange is how many trees the cache keeps whatever their size: enough for the folders above a plan's files,
// before and after a commit. A tree that was evicted would be decoded again for each file in it.
const treesOfAChange = 12

// recent keeps the newest objects in two generations, so memory does not grow with the history.
type recent[T any] struct {
	mutex      sync.Mutex
	young, old map[plumbing.Hash]T
	size       int
	fewest     int // in a generation
}

func (r *recent[T]) get(hash plumbing.Hash) (T, bool) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	value, found := r.young[hash]
	if !found {
		value, found = r.old[hash]
	}
	return value, found
}

func (r *recent[T]) put(hash plumbing.Hash, value T, size int) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.young == nil || r.size > cacheBytes && len(r.young) >= r.fewest {
		r.old = r.young
		r.young = map[plumbing.Hash]T{}
		r.size = 0
	}
	r.young[hash] = value
	r.size += size
}
