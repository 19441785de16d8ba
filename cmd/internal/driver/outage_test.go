package driver

import (
	"slices"
	"testing"
	"time"
)

var midnight = time.Date(2027, time.January, 1, 0, 0, 0, 0, time.UTC)

func TestBackOffDoublesUntilTheLimit(t *testing.T) {
	o := outage{limit: 15 * time.Minute}
	var pauses []int
	for now := midnight; ; {
		p := o.noteRefusal(now, time.Time{}, now)
		if p.tooLong {
			break
		}
		if p.isNews != (len(pauses) == 0) {
			t.Errorf("pause %d is news: %v", len(pauses)+1, p.isNews)
		}
		if straggler := o.noteRefusal(now, time.Time{}, now.Add(time.Second)); straggler != (pause{}) {
			t.Errorf("a call from before the pause gives %+v", straggler)
		}
		pauses = append(pauses, int(p.until.Sub(now).Seconds()))
		now = p.until
	}
	if want := []int{2, 4, 8, 16, 32, 64, 128, 256, 300, 90}; !slices.Equal(pauses, want) || o.total != o.limit {
		t.Errorf("got %v, and %v in all", pauses, o.total)
	}
}

func TestAStatedResetIsWaitedFor(t *testing.T) {
	o := outage{limit: 6 * time.Hour}
	at := func(hours time.Duration) time.Time { return midnight.Add(hours * time.Hour) }
	if p := o.noteRefusal(at(0), at(4), at(0)); !p.until.Equal(at(4)) {
		t.Errorf("got %+v", p)
	}
	o.noteSuccess(at(-1))
	if p := o.noteRefusal(at(4), at(9), at(4)); !p.until.Equal(at(6)) || !p.isNews {
		t.Errorf("a reset past the limit gives %+v", p)
	}
	o.noteSuccess(at(6))
	if p := o.noteRefusal(at(7), at(12), at(7)); !p.until.Equal(at(12)) || !p.isNews {
		t.Errorf("a second outage gives %+v", p)
	}
}
