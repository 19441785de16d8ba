package pr

import (
	"fmt"
	"strings"
	"testing"

	"github.com/notch/notch/state/internal/proofpage"
	"github.com/notch/notch/state/internal/reply"
)

func onePlan(ticks ...proofpage.Tick) proofpage.Page {
	return proofpage.Page{Plans: []proofpage.Plan{{Name: "demo", Ticks: ticks}}}
}

func TestPeoplesTextIsKept(t *testing.T) {
	plans := onePlan(proofpage.Tick{ID: "1", Title: "a\n" + endMark + "\nb", Proof: reply.ProofChecked})
	for name, text := range map[string]string{
		"no mark":       "KEEP one\nKEEP two",
		"both marks":    "KEEP one\n" + beginDraft + "\nold\n" + endMark + "\nKEEP two",
		"CRLF and BOM":  "\ufeff" + beginReady + " \r\nold\r\n" + endMark + "\r\nKEEP one\r\nKEEP two\r\n",
		"no end":        "KEEP one\n" + beginDraft + "\nKEEP two",
		"no beginning":  "KEEP one\n" + endMark + "\nKEEP two",
		"a quoted mark": "KEEP `" + beginDraft + "`\nKEEP `" + endMark + "`",
	} {
		once := parseBody(text).with(plans, true)
		if strings.Count(once, "KEEP") != 2 || strings.Contains(once, "\nold") || strings.Count(once, "## Proof") != 1 {
			t.Errorf("%s: got\n%s", name, once)
		}
		for _, saved := range []string{once, strings.ReplaceAll(strings.ReplaceAll(once, "\r", ""), "\n", "\r\n")} {
			if twice := parseBody(saved).with(plans, true); twice != saved {
				t.Errorf("%s: a second update gives\n%s", name, twice)
			}
		}
	}
}

func TestALargePlanFitsAndKeepsItsDoubtfulTicks(t *testing.T) {
	var ticks []proofpage.Tick
	for i := range 1000 {
		tick := proofpage.Tick{ID: fmt.Sprint(i + 1), Title: strings.Repeat("word ", 80), Proof: reply.ProofProven}
		tick.Witnesses = []string{strings.Repeat("試", 200), "TestB"}
		ticks = append(ticks, tick)
	}
	ticks[999].Proof = reply.ProofStale
	for _, people := range []int{0, 40_000} {
		text := parseBody(strings.Repeat("x", people)).with(onePlan(ticks...), false)
		if len(text) > 65_536 || !strings.Contains(text, "first\n\n- **stale** `1000 ") {
			t.Errorf("beside %d bytes: %d bytes, or the stale tick does not lead", people, len(text))
		}
		if all := strings.Contains(text, "`999 "); all != (people == 0) || all == strings.Contains(text, "left out") {
			t.Errorf("beside %d bytes: names every tick: %t", people, all)
		}
	}
}
