package item

import (
	"strings"

	"github.com/notch/notch/state/internal/lex"
	"github.com/notch/notch/state/internal/markdown"
)

// Step is one step of a task.
type Step struct {
	Number int
	Title  string
	Line   int
}

// Text returns line i without its heading marks, bullet and box.
func Text(doc *markdown.Document, i int) string {
	if it, ok := Read(doc, i); ok && it.Boxed {
		return strings.TrimSpace(doc.Text[it.TextAt:doc.Bounds(i).To])
	}
	_, text := markdown.CutHeading(doc.Body(i))
	text, _ = markdown.CutBullet(text)
	return text
}

// StepAt reads a line such as "**Step 2: Verify**". A sentence such as "Step 2 needs this" is none.
func StepAt(doc *markdown.Document, i int) (Step, bool) {
	text := Text(doc, i)
	rest, ok := lex.CutWord(lex.SkipSymbols(text), "step", "步骤")
	rest = lex.TrimLeft(rest)
	if !ok || !lex.StartsWith(rest, lex.IsDigit) {
		return Step{}, false
	}
	number, _ := lex.CutNumber(rest)
	label, rest := lex.CutWhile(rest, func(c byte) bool { return lex.IsAlnum(c) || c == '.' })
	plain := doc.Kind(i) != markdown.HeadingLine && doc.Kind(i) != markdown.BoxLine &&
		!lex.StartsWith(text, markdown.IsEmphasis)
	if plain && !strings.HasSuffix(label, ".") && lex.StartsWith(lex.TrimLeft(rest), lex.IsLetter) {
		return Step{}, false
	}
	title := strings.ReplaceAll(markdown.WithoutComments(rest), "**", "")
	return Step{number, strings.TrimLeft(title, " \t:：.)-–—*_"), i + 1}, true
}

// Commits reports whether the step is the one that commits the work.
func (s Step) Commits() bool {
	rest, ok := lex.CutWord(lex.SkipSymbols(s.Title), "commit", "git commit", "提交")
	return ok && !lex.StartsWith(rest, func(c byte) bool { return c == '-' || c == '_' || c == '.' && len(rest) > 1 })
}
