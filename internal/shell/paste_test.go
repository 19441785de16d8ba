package shell

import (
	"os/exec"
	"slices"
	"testing"
)

func TestPrintableIsReadBackByBash(t *testing.T) {
	for _, word := range []string{"plain", "a\nb", "\x1b[2J'", "\ttab\r", "\u202eé\xff", "'\n$(echo no)"} {
		out, err := exec.Command("bash", "-c", Printable(Join("printf", "%s", word))).Output()
		if string(out) != word || err != nil {
			t.Errorf("%q came back as %q, %v", word, out, err)
		}
	}
}

func TestSteps(t *testing.T) {
	steps := []string{Join("git", "add", "it's && notch b"), Join("notch", "next", " && "), "c"}
	if got := Steps(steps[0] + " && " + steps[1] + " && c"); !slices.Equal(got, steps) {
		t.Errorf("got %q", got)
	}
}

func TestNamesStayNames(t *testing.T) {
	for _, c := range [][2]string{
		{Pathspecs("a/b.md", "*", ":!x"), `a/b.md ':(literal)*' ':(literal):!x'`},
		{TopPathspec("a/b.md"), ":/a/b.md"},
		{TopPathspec("!a"), `':(top,literal)!a'`},
		{TopPathspec("[a]"), `':(top,literal)[a]'`},
		{Operand("-rf"), "./-rf"},
		{AfterOptions("-f"), "-- -f"},
		{Prose(`a "$(b)"`), `a \u0022\u0024\u0028b\u0029\u0022`},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}
