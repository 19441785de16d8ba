package statemerge

import (
	"bytes"
	"slices"
	"testing"

	"github.com/notch/notch/state/internal/plan"
)

// A union keeps their bytes and every record of ours, and a second merge adds nothing. Either side sees the same lead.
func FuzzRecords(f *testing.F) {
	f.Add([]byte("\ufeff{}\r\n[1]\n{\"to"), []byte("{}\n[2]"))
	f.Fuzz(func(t *testing.T, ours, theirs []byte) {
		lead, alike := CompareJournals(ours, theirs)
		if back, alikeBack := CompareJournals(theirs, ours); back != -lead || alikeBack != alike {
			t.Fatalf("%d, %t one way; %d, %t the other", lead, alike, back, alikeBack)
		}
		if bytes.Contains(bytes.TrimPrefix(ours, []byte("\ufeff")), []byte("\ufeff")) {
			return // at the start of the union it would be a byte-order mark
		}
		merged := union(versions{ours: ours, theirs: bytes.Clone(theirs)})
		for _, record := range records(ours) {
			if !slices.Contains(records(merged), record) {
				t.Fatalf("%q lacks %q", merged, record)
			}
		}
		if again := union(versions{ours: ours, theirs: bytes.Clone(merged)}); !bytes.HasPrefix(merged, theirs) ||
			!bytes.Equal(again, merged) {
			t.Fatalf("the union is %q, and then %q", merged, again)
		}
	})
}

// Whatever the plan, when two clones tick different tasks the merge has both ticks, and the same text otherwise.
func FuzzMarks(f *testing.F) {
	f.Add([]byte("- [ ] 1. A\r\n  - [ ] 1.1 B\r\n  - [-] 1.2 C <!-- BLOCKED: x -->\r\n- [x] 2. D"), uint8(1), uint8(2))
	f.Add([]byte("## Task 1: A\n- [ ] step\n\n## Task 2: B\n**Status:** pending\n"), uint8(0), uint8(1))
	location := plan.Locate("demo/tasks.md")
	f.Fuzz(func(t *testing.T, text []byte, mine, other uint8) {
		base, err := plan.Parse(text)
		if err != nil || len(base.Tasks) == 0 || len(base.Errors()) > 0 || base.Positional {
			return
		}
		a, b := base.Tasks[int(mine)%len(base.Tasks)], base.Tasks[int(other)%len(base.Tasks)]
		if a == b || a.IsParent() || b.IsParent() {
			return
		}
		ticking := func(id plan.ID) Side {
			return side(map[string]string{location.File: string(base.SetMark(id, plan.Done)),
				location.Journal(id): "{}\n"})
		}
		result, err := Plan(location, Inputs{
			Base: reader(map[string]string{location.File: string(text)}), Ours: ticking(a.ID), Theirs: ticking(b.ID),
			MergeText: func(base, ours, theirs []byte) ([]byte, bool, error) {
				if bytes.Equal(base, ours) {
					return theirs, true, nil
				}
				return ours, true, nil
			},
		})
		if err != nil || len(result.Conflicts) > 0 {
			t.Fatalf("%v, %+v", err, result.Conflicts)
		}
		merged, err := plan.Parse(result.Files[location.File])
		if err != nil || !bytes.Equal(merged.WithoutProgress(), base.WithoutProgress()) ||
			merged.Task(a.ID).Mark != plan.Done || merged.Task(b.ID).Mark != plan.Done {
			t.Fatalf("ticking %s and %s in %q gives %q, %v", a.ID, b.ID, text, result.Files[location.File], err)
		}
	})
}
