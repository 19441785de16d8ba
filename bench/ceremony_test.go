package main

import (
	"os/exec"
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
	if err := isolate(scratch, ""); err != nil {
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
