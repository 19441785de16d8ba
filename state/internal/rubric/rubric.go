// Package rubric owns the reading of a user's rubric: what a review gives scores for,
// and the share of the total that passes. It is pure.
//
// A rubric is lines such as "Clarity (max 5): reads well", or YAML or JSON with a list of
// items. Every error is a *fault.Error that names the line and the fix.
package rubric

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/charset"
	"github.com/notch/notch/state/internal/flow/grading"
	"github.com/notch/notch/state/internal/markdown"
)

// maxBytes is the size of the largest rubric.
const maxBytes = 1 << 20

const (
	maxItems         = 100
	maxScore         = 1_000_000
	defaultThreshold = 60
	writeAnItem      = `write each item on a line as "Clarity (max 5): what earns the points"`
)

// Parse reads the content of a rubric's own file.
func Parse(text string) (grading.Scale, error) {
	if len(text) > maxBytes {
		return grading.Scale{}, errorAt(1, "it is larger than 1 MiB").WithFix("name a file that holds the rubric alone")
	}
	decoded, err := charset.Decode([]byte(text))
	if bad, ok := errors.AsType[*charset.Error](err); ok {
		return grading.Scale{}, errorAt(bad.Line, "it is not UTF-8 text").WithFix("save it as UTF-8")
	}
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ").Replace(string(decoded))
	text = withoutFences(text)
	read := readYAML
	if isLines(text) {
		read = readLines
	}
	var d draft
	if err := read(&d, text); err != nil {
		return grading.Scale{}, err
	}
	return d.scale()
}

// withoutFences blanks the lines of a Markdown fence, in which agents often save a rubric.
func withoutFences(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if markdown.StartsFence(line) {
			lines[i] = ""
		}
	}
	return strings.Join(lines, "\n")
}

// FromFrontMatter reads the "rubric:" key of a plan's front matter, and a threshold beside it.
// The other keys need not be valid YAML. An error gives the line of the plan.
func FromFrontMatter(frontMatter string) (scale grading.Scale, found bool, err error) {
	var kept strings.Builder
	kept.WriteByte('\n') // for the opening "---"
	keep := false
	for line := range strings.Lines(frontMatter) {
		if key, _, keyed := strings.Cut(line, ":"); keyed && strings.IndexFunc(line, unicode.IsLetter) == 0 {
			keep = normalize(key) == "rubric" || isThreshold(key)
			found = found || normalize(key) == "rubric"
			if _, isItem := cutItem(line); isItem { // one whose indent was forgotten
				keep = true
			}
		}
		if !keep {
			line = "\n"
		}
		kept.WriteString(line)
	}
	if !found {
		return grading.Scale{}, false, nil
	}
	scale, err = Parse(kept.String())
	return scale, true, err
}

// draft is a rubric as it was written, in either shape.
type draft struct {
	items     []item
	threshold threshold
}

type item struct {
	line                          int
	id, label, min, max, criteria string
}

func (d *draft) scale() (grading.Scale, error) {
	switch {
	case len(d.items) == 0:
		return grading.Scale{}, errorAt(1, "it has no items").WithFix(writeAnItem)
	case len(d.items) > maxItems:
		return grading.Scale{}, errorAt(d.items[maxItems].line, "it has more than %d items", maxItems).
			WithFix("merge or remove some")
	}
	var scale grading.Scale
	var total float64
	for _, written := range d.items {
		it, err := written.validate()
		if err != nil {
			return grading.Scale{}, err
		}
		hasSameName := func(other grading.Item) bool { return strings.EqualFold(other.ID, it.ID) }
		if slices.ContainsFunc(scale.Items, hasSameName) {
			return grading.Scale{}, errorAt(written.line, "two items are called %.40q", it.ID).
				WithFix("rename one, since each score goes by its item's name")
		}
		scale.Items = append(scale.Items, it)
		total += it.Max
	}
	var err error
	scale.Threshold, err = d.threshold.percent(total)
	if err != nil {
		return grading.Scale{}, err
	}
	return scale, nil
}

func (it item) validate() (grading.Item, error) {
	label := oneLine(it.label)
	id := cmp.Or(oneLine(it.id), strings.ToLower(label))
	most, hasMax := number(it.max)
	least, hasMin := number(cmp.Or(it.min, "0"))
	switch {
	case id == "":
		return grading.Item{}, errorAt(it.line, "an item has no name").WithFix("give it a name, an id or a label")
	case it.max == "":
		return grading.Item{}, errorAt(it.line, "%.40q has no maximum", id).WithFix("give it one, such as max 5")
	case !hasMax || most == 0:
		return grading.Item{}, errorAt(it.line, "the maximum of %.40q is %.20q", id, it.max).
			WithFix("write a number above 0 and up to %d", maxScore)
	case !hasMin || least >= most:
		return grading.Item{}, errorAt(it.line, "the minimum of %.40q is %.20q", id, it.min).
			WithFix("write a number from 0 to under its maximum")
	}
	return grading.Item{ID: id, Label: label, Min: least, Max: most, Criteria: oneLine(it.criteria)}, nil
}

// number reads a number from 0 to maxScore.
func number(text string) (float64, bool) {
	n, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	return math.Abs(n), err == nil && 0 <= n && n <= maxScore
}

func oneLine(text string) string {
	isBreak := func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }
	return strings.Join(strings.FieldsFunc(text, isBreak), " ")
}

// normalize returns a key without its letter case, spaces and punctuation.
func normalize(key string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsLetter(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, key)
}

func errorAt(line int, format string, args ...any) *fault.Error {
	problem := fmt.Sprintf(format, args...)
	return fault.BadInput(errcode.BadRubric, "the rubric cannot be read at line %d: %s", line, problem)
}
