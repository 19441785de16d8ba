package revisions

import (
	"testing"

	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// git puts the folder "a" after the file "a.md", and the file "b" before "b.md".
func TestEachEntryIsFoundInGitsOrder(t *testing.T) {
	entries := []object.TreeEntry{
		{Name: "a-1", Mode: filemode.Dir},
		{Name: "a.md", Mode: filemode.Regular},
		{Name: "a", Mode: filemode.Dir},
		{Name: "a0", Mode: filemode.Symlink},
		{Name: "b", Mode: filemode.Executable},
		{Name: "b.md", Mode: filemode.Regular},
	}
	for want, entry := range entries {
		if got := indexOf(entries, entry.Name); got != want {
			t.Errorf("%s is found at %d, want %d", entry.Name, got, want)
		}
	}
	for _, absent := range []string{"", "a.m", "a1", "c"} {
		if got := indexOf(entries, absent); got != -1 {
			t.Errorf("%q is found at %d", absent, got)
		}
	}
}
