package config

import (
	"fmt"
	"strings"
	"testing"
)

func TestAnyOtherKeyIsACheck(t *testing.T) {
	for _, name := range strings.Fields("typecheck security unit dist pytest eslint links fmt test:types e2e_smoke") {
		checks := parse(t, fmt.Sprintf("[checks]\n%q = 'run it'\n", name)).For("").Checks
		if checks.Command(name) != "run it" || len(checks.OwnNames()) != 1 {
			t.Errorf("%s: got %+v", name, checks)
		}
	}
}

func TestAKeyThatCannotBeACheckIsRefused(t *testing.T) {
	for line, want := range map[string]string{
		`biuld = "x"`:       "the nearest known key is build",
		`tests = "x"`:       "the nearest known key is test",
		`LINT = "x"`:        "the nearest known key is lint",
		`timout = "1s"`:     "the nearest known key is timeout",
		`parallle = 2`:      "the nearest known key is parallel",
		`in-place = true`:   "the nearest known key is in_place",
		`worktrees = false`: "it belongs above the first [table]",
		`task = "x"`:        "cannot be the name of a check",
		`"../a" = "x"`:      "cannot be the name of a check",
		`retries = 3`:       "must be one shell command",
		`parallel = 0`:      "must be a whole number from 1",
	} {
		if _, err := Parse([]byte("[checks]\n" + line)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
}

func TestAPlanCanTurnAnOwnCheckOff(t *testing.T) {
	c := parse(t, "[checks]\ntypecheck = 'tsc'\n[plan.docs.checks]\ntypecheck = ''\n")
	docs := c.For("docs").Checks.OwnNames()
	other := c.For("app").Checks.OwnNames()
	if len(docs) != 0 || len(other) != 1 {
		t.Errorf("docs has %v, and app %v", docs, other)
	}
}
