package salvage

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func write(t *testing.T, root, text string, names ...string) {
	t.Helper()
	for _, name := range names {
		file := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

func TestOwn(t *testing.T) {
	for _, c := range []struct{ name, bySetup, written, ignored, want string }{
		{"a folder goes whole", "", "data/a data/b/c", "data data/b", "data"},
		{"a cache inside it does not", "", "lib/a.py lib/__pycache__/a.pyc", "lib", "lib/a.py"},
		{"a cache that ignores itself", "", ".pytest_cache/v/x", ".pytest_cache/v", ""},
		{"names of source", "", "target/a env/a build/a .env", "target env build .env", ".env build env target"},
		{"the same with a tool's mark", "", "Cargo.toml target/a env/pyvenv.cfg", "target env", ""},
		{"a tag without its signature", "", "out/CACHEDIR.TAG", "out", "out"},
		{"setup's output", "deps/a deps/b", "", "deps", ""},
		{"added to and changed", "deps/a deps/b", "deps/b deps/c", "deps", "deps/b deps/c"},
		{"a clone is of one piece", "up/.git/HEAD up/a", "up/.git/index", "up", "up"},
		{"so is a database and its log", "db", "db-wal", "db db-wal", "db db-wal"},
	} {
		t.Run(c.name, func(t *testing.T) {
			root, ignored := t.TempDir(), strings.Fields(c.ignored)
			write(t, root, "installed", strings.Fields(c.bySetup)...)
			tree := Tree{Root: root, BySetup: Take(root, ignored)}
			write(t, root, "mine", strings.Fields(c.written)...)
			if got := tree.Own(ignored); !slices.Equal(got, strings.Fields(c.want)) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestTaggedFolderIsACache(t *testing.T) {
	root := t.TempDir()
	write(t, root, "Signature: 8a477f597d28d172789f06886806bc55\n# A cache\n", "out/CACHEDIR.TAG")
	if got := (Tree{Root: root}).Own([]string{"out"}); len(got) > 0 {
		t.Errorf("kept %q", got)
	}
}

func TestMadeLeavesOutWhatWasSomebodys(t *testing.T) {
	first, edited, rewritten := Stamp{Size: 1}, Stamp{Size: 2}, Stamp{Size: 3}
	earlier := Inventory{"again": first, "patched": first}
	before := Inventory{"again": first, "patched": edited, "own": first}
	after := Inventory{"again": rewritten, "patched": rewritten, "own": rewritten, "new": first}
	if made := Made(earlier, before, after); len(made) != 2 || made["again"] != rewritten || made["new"] != first {
		t.Errorf("got %v", made)
	}
}

func TestMoveOverwritesNothing(t *testing.T) {
	from, to := t.TempDir(), t.TempDir()
	write(t, from, "new", "a")
	write(t, to, "old", "a")
	if err := Move(from, to, []string{"a"}); !errors.Is(err, fs.ErrExist) {
		t.Errorf("got %v", err)
	}
	if text, _ := os.ReadFile(filepath.Join(to, "a")); string(text) != "old" || !holds(from, "a") {
		t.Errorf("one of the two is lost")
	}
}
