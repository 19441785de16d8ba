package workflow

import (
	"os"
	"strings"
	"testing"
)

func TestInspectWarnsOfWhatCannotBeMeant(t *testing.T) {
	source, err := os.ReadFile("builtin/micro.toml")
	if err != nil {
		t.Fatal(err)
	}
	const verify, track = `command = "verify"`, "[[track]]\nname = \"x\"\nroles = [\"x\"]\n"
	for _, c := range []struct{ old, new, want string }{
		{verify, verify + "\neach_step = true", "no track has steps_from"},
		{verify, verify + "\nfail = { counters = { tset = \"spec\" } }", `names "tset"`},
		{`"MINOR"`, `"critical"`, "two grades"},
		{"[limits]", track + "without = [\"MINR\"]\n[limits]", `names "MINR"`},
		{"[limits]", track + "branch = \"same\"\n[limits]", `unlike "same"`},
		{"[limits]", track + "folder = \"../{task}\"\n[limits]", `unlike "../{task}"`},
	} {
		_, flaws, err := Inspect([]byte(strings.Replace(string(source), c.old, c.new, 1)))
		if err != nil || len(flaws) != 1 || !strings.Contains(flaws[0].Message, c.want) {
			t.Errorf("with %s: got %v, %v; want one flaw with %q", c.new, flaws, err, c.want)
		}
	}
}
