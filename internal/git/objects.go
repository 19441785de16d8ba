package git

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strconv"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/limit"
)

const (
	sha1Digits = 40
	// cacheBytes bounds each kind of object that History keeps. Neighbouring commits share nearly all of theirs.
	cacheBytes = 2 << 20
)

// History reads commits, trees and files. One `git cat-file --batch` supplies the bytes and go-git
// decodes them, because go-git's own storage cannot open many ordinary repositories. It is safe for concurrent use.
type History struct {
	checkout Checkout
	commits  recent[*Revision]
	trees    recent[[]object.TreeEntry]
	blobs    recent[[]byte]

	pipe    sync.Mutex
	objects batch
}

// History returns a reader, which the caller closes.
func (c Checkout) History() (*History, error) {
	h := &History{checkout: c, objects: batch{command: func() *exec.Cmd { return c.git("cat-file", "--batch").command() }}}
	if err := h.objects.start(); err != nil {
		return nil, fmt.Errorf("start git cat-file: %w", err)
	}
	return h, nil
}

// Close ends the git process.
func (h *History) Close() { h.objects.close() }

// Revision is a commit that has been read.
type Revision struct {
	ID      OID
	Parents []OID
	Author  string
	Subject string
	Files   Tree
}

// Commit reads a commit.
func (h *History) Commit(id OID) (*Revision, error) {
	return load(h, &h.commits, plumbing.NewHash(string(id)), "", func(raw *rawObject) (*Revision, error) {
		var commit object.Commit
		if err := commit.Decode(raw); err != nil {
			return nil, err
		}
		subject, _, _ := strings.Cut(strings.TrimSpace(commit.Message), "\n")
		revision := &Revision{ID: id, Author: commit.Author.Name, Subject: strings.TrimSpace(subject), Files: Tree{h, commit.TreeHash}}
		for _, parent := range commit.ParentHashes {
			revision.Parents = append(revision.Parents, OID(parent.String()))
		}
		return revision, nil
	})
}

// entries returns a tree's entries in git's order. The zero hash is an empty tree.
func (h *History) entries(hash plumbing.Hash) ([]object.TreeEntry, error) {
	if hash.IsZero() {
		return nil, nil
	}
	return load(h, &h.trees, hash, "", func(raw *rawObject) ([]object.TreeEntry, error) {
		var tree object.Tree
		err := tree.Decode(raw)
		return tree.Entries, err
	})
}

func (h *History) blob(hash plumbing.Hash, name string) ([]byte, error) {
	return load(h, &h.blobs, hash, name, func(raw *rawObject) ([]byte, error) { return raw.data, nil })
}

// load holds a file, which has a name, to its limit.
func load[T any](h *History, cache *recent[T], hash plumbing.Hash, name string, decode func(*rawObject) (T, error)) (T, error) {
	value, found := cache.get(hash)
	if found {
		return value, nil
	}
	raw, err := h.fetch(hash, name)
	if limit.Exceeded(err) != nil {
		return value, err
	} else if err == nil {
		value, err = decode(raw)
	}
	if err != nil {
		return value, fault.New(fault.BadInput, "bad_object", "git object %s cannot be read: %v", hash, err).WithFix("git fsck")
	}
	cache.put(hash, value, len(raw.data))
	return value, nil
}

func (h *History) fetch(hash plumbing.Hash, name string) (*rawObject, error) {
	h.pipe.Lock()
	defer h.pipe.Unlock()
	header, err := h.objects.ask(hash.String() + "\n")
	if err != nil {
		return nil, err
	}
	fields := strings.Fields(header)
	if len(fields) != 3 {
		return nil, errors.New("this clone lacks it")
	}
	kind, kindErr := plumbing.ParseObjectType(fields[1])
	size, sizeErr := strconv.ParseInt(fields[2], 10, 64)
	if err := errors.Join(kindErr, sizeErr); err != nil {
		return nil, err
	}
	if err := limit.Check(name, size); err != nil && name != "" {
		h.objects.skip()
		return nil, err
	}
	data, err := h.objects.content(size)
	return &rawObject{hash: hash, kind: kind, data: data}, err
}

// rawObject is what go-git's decoders read. Unlike its MemoryObject it takes git's word for the hash.
type rawObject struct {
	plumbing.EncodedObject // the methods that write, which no decoder calls
	hash                   plumbing.Hash
	kind                   plumbing.ObjectType
	data                   []byte
}

func (o *rawObject) Hash() plumbing.Hash       { return o.hash }
func (o *rawObject) Type() plumbing.ObjectType { return o.kind }
func (o *rawObject) Size() int64               { return int64(len(o.data)) }
func (o *rawObject) Reader() (io.ReadCloser, error) {
	return io.NopCloser(bytes.NewReader(o.data)), nil
}

// recent keeps the newest objects in two generations, so memory does not grow with the history.
type recent[T any] struct {
	mutex      sync.Mutex
	young, old map[plumbing.Hash]T
	size       int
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
	if r.young == nil || r.size > cacheBytes {
		r.young, r.old, r.size = map[plumbing.Hash]T{}, r.young, 0
	}
	r.young[hash] = value
	r.size += size
}
