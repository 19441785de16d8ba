package main

import (
	"os/exec"
	"path/filepath"
	"testing"
)

func TestFollowingTheRepliesStaysWithinTheLimits(t *testing.T) {
	if testing.Short() {
		t.Skip("builds notch")
	}
	if _, err := exec.LookPath("npm"); err != nil {
		t.Skip("needs npm")
	}
	scratch := t.TempDir()
	// The benchmark's own build turns cgo off, and so would share no package with the other tests.
	program := filepath.Join(scratch, "program")
	if output, err := exec.Command("go", "build", "-o", program, "../cmd/notch").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	if err := isolate(scratch, program); err != nil {
		t.Fatal(err)
	}
	for _, c := range ceremonies() {
		spent, err := c.perform(scratch)
		if err != nil {
			t.Errorf("%s: %v", c.name, err)
		} else if !c.allows(spent) {
			t.Errorf("%s takes %+v, for limits of %d commands and %d KB", c.name, spent, c.mostCommands, c.mostKB)
		}
	}
}
