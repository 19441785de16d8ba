package statemerge

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/notch/notch/state/internal/journal"
	"github.com/notch/notch/state/internal/plan"
)

func TestLead(t *testing.T) {
	for name, c := range map[string]struct {
		ours, theirs string
		lead         int
		alike        bool
	}{
		"the same":       {"{}\n", "{}\n", 0, true},
		"ahead":          {"{}\n[]\n", "{}\n", 1, true},
		"behind nothing": {"", "{}\n", -1, true},
		"with autocrlf":  {"{}\r\n[]\r\n", "{}\n[]\n", 0, true},
		"a torn tail":    {"{}\n{\"se", "{}\n[]\n", -1, true},
		"diverged":       {"{}\n[1]\n", "{}\n[2]\n[3]\n", -1, false},
	} {
		if lead, alike := CompareJournals([]byte(c.ours), []byte(c.theirs)); lead != c.lead || alike != c.alike {
			t.Errorf("%s: got %d, %t", name, lead, alike)
		}
	}
}

func TestUnionKeepsEveryLineAndTheirBytes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.Map(rapid.SliceOf(rapid.SampledFrom([]string{"a", "b\r", "{}", "", "not JSON"})),
			func(lines []string) string { return strings.Join(lines, "\n") })
		ours, theirs := text.Draw(t, "ours"), text.Draw(t, "theirs")
		merged := union(versions{ours: []byte(ours), theirs: []byte(theirs)})
		if !strings.HasPrefix(string(merged), theirs) {
			t.Fatalf("%q does not begin with theirs", merged)
		}
		for _, record := range records([]byte(ours + "\n" + theirs)) {
			count := func(text string) int {
				return len(slices.DeleteFunc(records([]byte(text)), func(other string) bool { return other != record }))
			}
			if count(string(merged)) != max(count(ours), count(theirs)) {
				t.Fatalf("%q has %q %d times", merged, record, count(string(merged)))
			}
		}
	})
}

// Whichever tasks each side has moved, no text is left to merge, and each mark is that of the side with the journal.
func TestMarksFollowTheJournals(t *testing.T) {
	location := plan.Locate("demo/tasks.md")
	rapid.Check(t, func(t *rapid.T) {
		base, sides, want := "", [2]map[string]string{{}, {}}, ""
		for n := range rapid.IntRange(1, 8).Draw(t, "tasks") {
			mark := rapid.SampledFrom([]string{" ", "-", "x"})
			line := func(mark string) string { return fmt.Sprintf("- [%s] %d. Task\r\n", mark, n+1) }
			was, now, mover := line(mark.Draw(t, "was")), line(mark.Draw(t, "now")),
				rapid.IntRange(0, 1).Draw(t, "mover")
			base, want = base+was, want+now
			sides[mover][location.File] += now
			sides[1-mover][location.File] += was
			sides[mover][location.Journal(plan.ID(fmt.Sprint(n+1)))] = "{}\n"
		}
		result, err := Plan(location, Inputs{
			Base: reader(map[string]string{location.File: base}), Ours: side(sides[0]), Theirs: side(sides[1]),
			MergeText: func(base, ours, theirs []byte) ([]byte, bool, error) {
				return ours, slices.Equal(base, ours) && slices.Equal(ours, theirs), nil
			},
		})
		if got := string(result.Files[location.File]); err != nil || got != want {
			t.Fatalf("got %q, %v; want %q", got, err, want)
		}
	})
}

func side(files map[string]string) Side {
	return Side{Read: reader(files), Changed: slices.Sorted(maps.Keys(files))}
}

func reader(files map[string]string) journal.ReadFile {
	return func(name string) ([]byte, error) {
		if text, found := files[name]; found {
			return []byte(text), nil
		}
		return nil, fs.ErrNotExist
	}
}
