package revisions

import (
	"bytes"
	"cmp"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/git"
)

// Tree is the files of a commit, as a file system. A link is a file that holds its target, and a
// submodule is not there. The zero Tree is empty.
type Tree struct {
	reader *Reader
	hash   plumbing.Hash
}

func (t Tree) find(name string) (object.TreeEntry, error) {
	entry := object.TreeEntry{Name: ".", Mode: filemode.Dir, Hash: t.hash}
	if name == "." {
		return entry, nil
	}
	for part := range strings.SplitSeq(name, "/") {
		entries, err := t.reader.entries(folderOf(entry))
		if err != nil {
			return entry, err
		}
		i := indexOf(entries, part)
		if i < 0 || entries[i].Mode == filemode.Submodule {
			return entry, fs.ErrNotExist
		}
		entry = entries[i]
	}
	return entry, nil
}

// indexOf returns the place of a file or a folder among entries that are in git's order, or -1.
func indexOf(entries []object.TreeEntry, name string) int {
	for _, mode := range []filemode.FileMode{filemode.Regular, filemode.Dir} {
		i, found := slices.BinarySearchFunc(entries, object.TreeEntry{Name: name, Mode: mode}, compareEntries)
		if found {
			return i
		}
	}
	return -1
}

// folderOf returns the zero hash for anything but a folder.
func folderOf(entry object.TreeEntry) plumbing.Hash {
	if entry.Mode != filemode.Dir {
		return plumbing.ZeroHash
	}
	return entry.Hash
}

// Version returns the name of the file's content, or "" when there is no such file.
func (t Tree) Version(name string) (git.OID, error) {
	entry, err := t.find(name)
	if err != nil || !entry.Mode.IsFile() {
		return "", disk.IgnoreAbsence(err)
	}
	return git.OID(entry.Hash.String()), nil
}

// Read returns a file's content, which the caller must not change. Its error for a folder is fs.ErrNotExist.
func (t Tree) Read(name string) ([]byte, error) {
	entry, err := t.find(name)
	if err != nil {
		return nil, err
	}
	if entry.Mode == filemode.Dir {
		return nil, fs.ErrNotExist
	}
	return t.reader.blob(entry.Hash, name)
}

// ChangedFrom returns the sorted paths of the files that differ from old's, in the folders that enter accepts.
func (t Tree) ChangedFrom(old Tree, enter func(folder string) bool) ([]string, error) {
	d := treeDiff{reader: t.reader, enter: enter}
	err := d.compare("", old.hash, t.hash)
	slices.Sort(d.paths)
	return slices.Compact(d.paths), err
}

type treeDiff struct {
	reader *Reader
	enter  func(folder string) bool
	paths  []string
}

func (d *treeDiff) compare(folder string, before, after plumbing.Hash) error {
	if before == after || folder != "" && !d.enter(folder) {
		return nil
	}
	was, err := d.reader.entries(before)
	if err != nil {
		return err
	}
	now, err := d.reader.entries(after)
	if err != nil {
		return err
	}
	for len(was)+len(now) > 0 {
		var removed, added object.TreeEntry
		order := compareNext(was, now)
		if order <= 0 {
			removed, was = was[0], was[1:]
		}
		if order >= 0 {
			added, now = now[0], now[1:]
		}
		if removed.Hash == added.Hash {
			continue
		}
		name := path.Join(folder, cmp.Or(removed.Name, added.Name))
		if removed.Mode.IsFile() || added.Mode.IsFile() {
			d.paths = append(d.paths, name)
		}
		if err := d.compare(name, folderOf(removed), folderOf(added)); err != nil {
			return err
		}
	}
	return nil
}

// compareNext orders the first entries of two trees.
func compareNext(a, b []object.TreeEntry) int {
	if len(a) == 0 || len(b) == 0 {
		return len(b) - len(a)
	}
	if a[0] == b[0] {
		return 0
	}
	return compareEntries(a[0], b[0])
}

// compareEntries orders entries as git does: a folder sorts as if its name ended in "/".
func compareEntries(a, b object.TreeEntry) int {
	key := func(e object.TreeEntry) string {
		if e.Mode == filemode.Dir {
			return e.Name + "/"
		}
		return e.Name
	}
	return strings.Compare(key(a), key(b))
}

// ReadDir implements fs.ReadDirFS.
func (t Tree) ReadDir(name string) ([]fs.DirEntry, error) {
	folder, err := t.find(name)
	if err != nil {
		return nil, err
	}
	entries, err := t.reader.entries(folderOf(folder))
	var list []fs.DirEntry
	for _, entry := range entries {
		if entry.Mode != filemode.Submodule {
			list = append(list, fs.FileInfoToDirEntry(&treeFile{entry: entry, reader: t.reader}))
		}
	}
	slices.SortFunc(list, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return list, err
}

// Open implements fs.FS. A folder is listed with ReadDir.
func (t Tree) Open(name string) (fs.File, error) {
	entry, err := t.find(name)
	if err != nil {
		return nil, err
	}
	return &treeFile{entry: entry, reader: t.reader}, nil
}

// treeFile is an open file and its description. Its content is fetched by the first Read, so it has no size.
type treeFile struct {
	entry   object.TreeEntry
	reader  *Reader
	content io.Reader
}

func (f *treeFile) Read(p []byte) (int, error) {
	if f.content == nil {
		data, err := f.reader.blob(f.entry.Hash, f.entry.Name)
		if err != nil {
			return 0, err
		}
		f.content = bytes.NewReader(data)
	}
	return f.content.Read(p)
}

func (f *treeFile) Mode() fs.FileMode {
	mode, _ := f.entry.Mode.ToOSFileMode()
	return mode
}

func (f *treeFile) Stat() (fs.FileInfo, error) { return f, nil }

func (f *treeFile) Close() error { return nil }

func (f *treeFile) Name() string { return f.entry.Name }

func (f *treeFile) Size() int64 { return 0 }

func (f *treeFile) ModTime() time.Time { return time.Time{} }

func (f *treeFile) IsDir() bool { return f.entry.Mode == filemode.Dir }

func (f *treeFile) Sys() any { return nil }
