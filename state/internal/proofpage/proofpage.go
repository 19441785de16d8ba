// Package proofpage owns the Markdown that shows a reviewer the ticks of a range of commits: in a pull request's body,
// and in the summary of a CI job. It does no I/O.
package proofpage

import (
	"fmt"
	"slices"
	"strings"

	"github.com/notch/notch/internal/lazy"
	"github.com/notch/notch/internal/typeset"
	"github.com/notch/notch/state/internal/reply"
)

// Page is what a range of commits shows.
type Page struct {
	Plans []Plan
	// Checks holds the checks that the range changes or removes, since its ticks may depend on that.
	Checks []ChangedCheck
}

// ChangedCheck is a command of notch.toml. Now is empty if it was removed.
type ChangedCheck struct{ Name, Was, Now string }

func (c ChangedCheck) line() string {
	const most = 200
	change := "is removed"
	if c.Now != "" {
		change = "is now " + text(clip(c.Now, most))
	}
	return fmt.Sprintf("- The check %s %s. It was %s.", text(clip(c.Name, 60)), change, text(clip(c.Was, most)))
}

// Plan is a plan that the range changes.
type Plan struct {
	Name string
	// Done and Total count all its tasks, parents aside.
	Done, Total int
	// Ticks holds those that the range has made, or whose label it has changed.
	Ticks []Tick
}

// Tick is a ticked task and its proof.
type Tick struct {
	ID, Title string
	Proof     reply.Proof
	reply.NamedTests
	Waivers []reply.Waiver
	// SignOff is the reason that a person gave for a manual tick.
	SignOff string
	// ChangedCheck is true if a check that had failed was changed, and never passed as it was.
	ChangedCheck bool
}

func (t Tick) needsAttention() bool {
	return t.Proof.Below(reply.ProofChecked) || len(t.Owed) > 0 || t.ChangedCheck
}

// detail is how much is said of each tick.
type detail struct{ titleRunes, names int }

// Render returns a page of at most the given number of bytes, which must be 1,000 or more. To fit, it first shortens
// each tick, and then replaces the last ticks with a count. Ticks that need attention are dropped last.
func (p Page) Render(most int) string {
	for _, d := range []detail{{200, 5}, {100, 2}, {60, 1}, {30, 0}} {
		if page, whole := p.render(d, most); whole {
			return page
		}
	}
	page, _ := p.render(detail{20, 0}, most)
	return page
}

func (p Page) render(d detail, most int) (page string, whole bool) {
	var doubtful, sound []string
	for _, changed := range p.Checks {
		doubtful = append(doubtful, changed.line())
	}
	for _, plan := range p.Plans {
		for _, tick := range plan.Ticks {
			name := tick.ID
			if len(p.Plans) > 1 {
				name = plan.Name + " " + name
			}
			line := fmt.Sprintf("- **%s** %s", tick.Proof, text(name+" "+clip(tick.Title, d.titleRunes)))
			if tick.needsAttention() {
				fuller := detail{max(d.titleRunes, 60), max(d.names, 1)}
				doubtful = append(doubtful, line+tick.reasonsForAttention(fuller)+tick.tests(d))
			} else {
				sound = append(sound, line+tick.tests(d))
			}
		}
	}
	w := writer{room: most - len(legend) - 200}
	w.add("## Proof\n\n" + counts(p.Plans))
	w.section("Look at these first", doubtful)
	w.section("Tasks", sound)
	if w.omitted > 0 {
		fmt.Fprintf(&w.text, "\n%d more are left out for want of room. `notch list` names them all.\n", w.omitted)
	}
	return w.text.String() + legend, w.omitted == 0
}

const legend = "\n_Proven_: the checks pass, and a witness fails without the change. _Checked_: the checks pass. " +
	"The proof lies in the plan's journals, and `notch audit --rerun` judges it.\n"

// writer takes lines until it has no room, and from then on counts them.
type writer struct {
	text          strings.Builder
	room, omitted int
}

func (w *writer) add(text string) bool {
	if w.omitted > 0 || w.text.Len()+len(text) > w.room {
		return false
	}
	w.text.WriteString(text)
	return true
}

func (w *writer) section(title string, lines []string) {
	for i, line := range lines {
		if i == 0 {
			line = "\n### " + title + "\n\n" + line
		}
		if !w.add(line + "\n") {
			w.omitted++
		}
	}
}

// counts says how many ticks of each label the range has, and how far each plan has come.
func counts(plans []Plan) string {
	var all reply.ProofCounts
	for _, p := range plans {
		for _, tick := range p.Ticks {
			all.AddTick(tick.Proof)
		}
	}
	var labels []string
	for _, proof := range slices.Backward(reply.Proofs()) {
		if n := all.Labelled(proof); n > 0 {
			labels = append(labels, fmt.Sprintf("%d %s", n, proof))
		}
	}
	line := "This change ticks no task."
	if len(labels) > 0 {
		line = "The ticks of this change: " + strings.Join(labels, ", ") + "."
	}
	for _, p := range plans[:min(len(plans), 5)] {
		line += fmt.Sprintf(" %s has %d of %d done.", text(clip(p.Name, 60)), p.Done, p.Total)
	}
	return line + "\n"
}

// reasonsForAttention says why the tick needs a look.
func (t Tick) reasonsForAttention(d detail) string {
	var lines []string
	if len(t.Overrides) > 0 {
		reasons := text(clip(strings.Join(t.OverrideReasons, "; "), 2*d.titleRunes))
		lines = append(lines, "Old tests were lost: "+names(t.Overrides, d)+". The reason: "+reasons)
	}
	for _, w := range t.Waivers[:min(len(t.Waivers), d.names+1)] {
		lines = append(lines, fmt.Sprintf("%s excused %s: %s",
			text(clip(w.Actor, 60)), text(clip(string(w.Gate), 60)), text(clip(w.Reason, 2*d.titleRunes))))
	}
	if t.SignOff != "" {
		lines = append(lines, "A person signed it off, with no check: "+text(clip(t.SignOff, 2*d.titleRunes)))
	}
	if t.Proof == reply.ProofStale {
		lines = append(lines, "Its text has changed since it landed.")
	}
	if t.Proof == reply.ProofUnproven {
		lines = append(lines, "notch did not land it, or no check could run.")
	}
	if len(t.Owed) > 0 {
		lines = append(lines, "It landed these tests failing: "+names(t.Owed, d))
	}
	if t.ChangedCheck {
		lines = append(lines, "A check that had failed was changed.")
	}
	return subItems(lines)
}

// tests names the tick's witnesses, and the tests that it passed over.
func (t Tick) tests(d detail) string {
	if d.names == 0 {
		return ""
	}
	var lines []string
	add := func(title string, list []string) {
		if len(list) > 0 {
			lines = append(lines, title+": "+names(list, d))
		}
	}
	add("Witnesses", t.Witnesses)
	add("Failing before it too", t.Inherited)
	add("Flaky", t.Flaky)
	return subItems(lines)
}

func subItems(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return "\n  - " + strings.Join(lines, "\n  - ")
}

func names(list []string, d detail) string {
	shown := make([]string, min(len(list), d.names))
	for i := range shown {
		shown[i] = text(clip(list[i], d.titleRunes))
	}
	if len(list) > len(shown) {
		return strings.Join(shown, ", ") + " and more"
	}
	return strings.Join(shown, ", ")
}

func clip(text string, runes int) string {
	all := []rune(typeset.OneLine(text))
	if len(all) <= runes {
		return string(all)
	}
	return string(all[:runes-1]) + "…"
}

// text renders a user's text as a code span, so that a forge finds no markup, link or mention in it. The body may also
// become a commit message, where backticks have no effect, so closing keywords are broken with an invisible word
// joiner.
func text(s string) string {
	if strings.ContainsAny(s, "#/-") {
		defuse := func(found string) string { return found[:1] + "\u2060" + found[1:] }
		s = closingKeyword().ReplaceAllStringFunc(s, defuse)
	}
	return typeset.Code(s)
}

// closingKeyword matches phrases such as "fixes #12", which make a forge close an issue.
var closingKeyword = lazy.Regexp(`(?i)\b(?:clos|fix|resolv|implement)\w*:?\s+(?:issues?\s+)?\S*(?:#|/issues/|-)\d`)
