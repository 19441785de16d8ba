package flow

import (
	"strings"
	"testing"

	"github.com/notch/notch/state/internal/flow/workflow"
)

func TestBuiltinsAreValid(t *testing.T) {
	for _, name := range workflow.Builtins() {
		source, _ := workflow.Builtin(name)
		if w, err := workflow.Parse(source); err != nil || w.Name != name {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestDigestIgnoresHowAFileIsSaved(t *testing.T) {
	plain, saved := newMachine(t, strict), newMachine(t, "\ufeff"+strings.ReplaceAll(strict, "\n", "\r\n"))
	if plain.workflow.Digest != saved.workflow.Digest {
		t.Error("CRLF and a BOM changed the digest")
	}
	if edited := newMachine(t, strings.Replace(strict, "tests = 1", "tests = 2",
		1)); edited.workflow.Digest == plain.workflow.Digest {
		t.Error("an edit kept the digest")
	}
}

func TestParseNamesTheFault(t *testing.T) {
	for _, c := range []struct{ old, edited, want string }{
		{"format = 1", "format = 2", "newer than this notch"},
		{"pass = \"prove\"", "pas = \"prove\"", "unknown key stage.pas"},
		{"pass = \"prove\"", "pass = \"proof\"", "names no stage"},
		{"pass = \"land\"", "pass = \"build\"", "never leads"},
		{"[\"lint\"]", "[\"format\"]", "a check other than format"},
		{"[\"lint\"]", "[\"lnt\"]", "not a check"},
		{"[\"format\", \"test\"]", "[\"test\", \"format\"]", "must be the first"},
		{"limits = { tests = 1 }", "", "needs its retries"},
		{"stale = \"build\"", "stale = \"land\"", "stale"},
		{"name = \"build\"", "name = \"build\"\nedits = \"test\"", "must be tests or source"},
		{"name = \"build\"", "name = \"build\"\nedits = \"tests\"", "edits is for a report"},
		{"name = \"build\"", "name = \"config\"", "a name of its own"},
		{"[[stage]]", strings.Repeat("[[stage]]\n", 64), "may have 64 stages"},
		{"order = \"document\"", "order = ", "line 4"},
	} {
		if _, err := workflow.Parse([]byte(strings.Replace(strict, c.old, c.edited, 1))); err == nil ||
			!strings.Contains(err.Error(), c.want) {
			t.Errorf("with %s: got %v, want an error with %q", c.edited, err, c.want)
		}
	}
}
