package flow

import (
	"strings"
	"testing"
	"time"
)

// Each journal is written by this notch up to the upgrade, and by a later one from there on.
func TestATaskKeepsTheRulesThatItBeganUnder(t *testing.T) {
	const later = CurrentRules + 1
	start, release, reopen := Event{Kind: Started}, Event{Kind: Released}, Event{Kind: Reopened}
	lint, test := on("a", Checked, result("lint", 0)), on("a", Checked, result("test", 0))
	land := on("a", Landed)
	landed := []Event{start, lint, test, land}
	sendBack := Event{Kind: SentBack, By: "9"}
	for name, c := range map[string]struct {
		before, after []Event
		want          RulesVersion
	}{
		"started after the upgrade":  {nil, []Event{start}, later},
		"only blocked before it":     {[]Event{{Kind: Blocked}}, []Event{{Kind: Unblocked}, start}, later},
		"finished after it":          {landed[:2], landed[2:], CurrentRules},
		"released, and resumed":      {landed[:2], []Event{release, start}, CurrentRules},
		"reopened in flight":         {landed[:3], []Event{reopen}, CurrentRules},
		"started with its work gone": {landed[:2], []Event{release, {Kind: Started, Afresh: true}}, later},
		"reopened after landing":     {landed, []Event{reopen}, later},
		"sent back, and started":     {landed, []Event{sendBack, start}, later},
		"sent back, and reinstated":  {landed, []Event{sendBack, {Kind: Reinstated, By: "9"}}, CurrentRules},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t, strict)
			for _, e := range append(append([]Event{}, c.before...), c.after...) {
				if err := m.decide(e); err != nil {
					t.Fatal(err)
				}
			}
			task := New("1")
			for i, e := range m.journal {
				if i >= len(c.before) {
					e.Version = later
				}
				var err error
				task, err = task.Replay(e, m.definitions)
				if err != nil {
					t.Fatal(err)
				}
			}
			if task.Rules != c.want {
				t.Errorf("got version %d, want %d", task.Rules, c.want)
			}
		})
	}
}

func TestATaskCannotGoBackToOlderRules(t *testing.T) {
	m := newMachine(t, strict)
	for _, kind := range []Kind{Started, Released} {
		if err := m.decide(Event{Kind: kind}); err != nil {
			t.Fatal(err)
		}
	}
	m.journal[0].Version++
	task, _ := New("1").Replay(m.journal[0], m.definitions)
	if _, err := task.Replay(m.journal[1], m.definitions); err == nil || !strings.Contains(err.Error(), "goes back") {
		t.Errorf("got %v, want a refusal of the older version", err)
	}
}

func TestAPlanTakesTwoClonesVersionsInAnyOrder(t *testing.T) {
	var p Plan
	if err := p.Replay(Event{Version: CurrentRules + 1, Seq: 1, Kind: Aborted}); err != nil {
		t.Fatal(err)
	}
	e, err := p.Decide(Event{Kind: Resumed}, "ada", time.Time{})
	if err != nil || e.Version != CurrentRules || p.Aborted != nil {
		t.Errorf("got version %d and %v, and aborted is %v", e.Version, err, p.Aborted)
	}
}
