package view

import (
	"strings"

	"github.com/notch/notch/hooks/host"
)

// Advice is what a host's hook tells the agent.
func Advice(v host.Verdict) string {
	var t Text
	var text strings.Builder
	switch {
	case v.Refusal != nil:
		Failure(&text, v.Refusal)
	case v.Primer != nil:
		Prime(&t, WithGuide(v.Primer))
		t.Print(&text, &v.Primer.Reply)
	case v.Reminder != nil:
		for _, task := range v.Reminder.Tasks[:min(len(v.Reminder.Tasks), 3)] {
			t.Line("Still in flight: %s (%s)", heading(task), statusText(task))
		}
		t.Line("If it is yours, finish it, or say why not: notch block ID --reason R. " +
			"If not, or if you wait for a person, stop; notch asks only once.")
		t.Print(&text, &v.Reminder.Reply)
	}
	return text.String()
}
