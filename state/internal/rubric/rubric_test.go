package rubric

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/state/internal/flow/grading"
)

func show(scale grading.Scale, err error) string {
	if err != nil {
		return strings.TrimPrefix(err.Error(), "the rubric cannot be read at ")
	}
	return fmt.Sprint(scale.Items, " ", scale.Threshold)
}

const twoItems = "[{speed Speed 0 10 quick: see #3} {clear docs Clear Docs 0 5 }] 80"

var shapes = []string{
	"Speed (max 10): quick: see #3\nClear Docs (max 5)\nthreshold: 80%",
	"\uFEFFOur rubric\r\n\r\n- **Speed (max 10):** quick:\r\n    see #3\r\n\r\n2. **Clear Docs** (Max: 5 points)\r\n" +
		"\r\n**Pass threshold:** 12/15\r\n",
	"# Ours\nrubric: |\n  Speed (max 10) - quick: see #3\n  Clear Docs (max 5):\npass_threshold: 12/15 (80%)\n",
	"rubric:\n  items:\n    - \"Speed (max 10): quick: see #3\"\n    - Clear Docs (max 5)\n  threshold: 0.8 # strict",
	"items:\n- label: Speed\n  max: 10\n  criteria: 'quick: see #3'\n- {name: Clear Docs, max_score: '5'}\n" +
		"pass_threshold_pct: 80",
	"{\n\t\"description\": \"ours\",\n" +
		"\t\"items\": [{\"id\": \"speed\", \"label\": \"Speed\", \"max\": 10, \"criteria\": \"quick: see #3\"},\n" +
		"\t\t\"Clear Docs (max 5)\"],\n\t\"passThresholdPct\": 80\n}",
	`{"version": 1, "rubrics": {"other": {}, "default": {"Speed (max 10)": "quick: see #3", "Clear Docs (max 5)": ` +
		`null, "threshold": 80}}}`,
}

func TestShapes(t *testing.T) {
	for _, text := range shapes {
		if got := show(Parse(text)); got != twoItems {
			t.Errorf("%q: got %s", text, got)
		}
	}
}

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		"A (max 5): a":                                             "[{a A 0 5 a}] 60",
		"A (in short) (max 5): a (max 3) b":                        "[{a (in short) A (in short) 0 5 a (max 3) b}] 60",
		"- {id: API, min: 1, max: 4, criteria: [a, b]}":            "[{API  1 4 a; b}] 60",
		"- id: a\n  max: 3\n  criteria: >\n    Tries (max 2)":      "[{a  0 3 Tries (max 2)}] 60",
		"```json\n[{\"id\": \"\\ud83d\\ude80\", \"max\": 2}]\n```": "[{🚀  0 2 }] 60",
		"A (max 3)\nthreshold: 2/3 (67%)":                          "[{a A 0 3 }] 66.6666",
		"\xff\xfeA\x00(\x00m\x00a\x00x\x002\x00)\x00":              "[{a A 0 2 }] 60",

		"":                                    "line 1: it has no items",
		"items: []":                           "line 1: it has no items",
		"be strict":                           `line 1: "be strict" is not an item`,
		"a\x00":                               "line 1: it is not UTF-8 text",
		"items: [\n{id: a":                    "it is not YAML or JSON",
		"A (max 5): a\nB: b":                  `line 2: "B: b" is neither an item nor the threshold`,
		"A max 5\nB (max 5): b":               `line 1: "A max 5" is neither an item nor the threshold`,
		"A (max five): a":                     `line 1: the maximum of "a" is "five"`,
		"A (max 0): a":                        `line 1: the maximum of "a" is "0"`,
		"- {id: a, max: NaN}":                 `line 1: the maximum of "a" is "NaN"`,
		"- {id: a, min: 5, max: 5}":           `line 1: the minimum of "a" is "5"`,
		"- {id: a}":                           `line 1: "a" has no maximum`,
		"- {max: 5}":                          "line 1: an item has no name",
		"- {id: a, max: 5, weight: 2}":        `line 1: an item has the unknown key "weight"`,
		"- id: a\n  max: 5\n  id: b":          `line 3: "id" repeats what the item already has`,
		"itmes: []":                           `line 1: unknown key "itmes"`,
		"rubrics: {a: [], b: []}":             `line 1: none of the rubrics is called "default"`,
		"rubric: &a {rubric: *a}":             "is not an item",
		"A (max 5)\na (max 3)":                `line 2: two items are called "a"`,
		"A (max 15)\nthreshold: 9":            "line 2: it is not clear what the threshold 9 counts",
		"A (max 5)\nthreshold_pct: 0.6":       "line 2: it is not clear what the threshold 0.6 counts",
		"A (max 5)\nthreshold: 9/15":          `line 2: the threshold is "9/15", but the items add up to 5`,
		"A (max 5)\nthreshold: 120%":          `line 2: the threshold is "120%"`,
		"A (max 5)\nthreshold: high":          `line 2: the threshold is "high"`,
		"A (max 5)\nthreshold: 6%\nthreshold": "line 3: the threshold was already given on line 2",
	} {
		if got := show(Parse(text)); !strings.HasSuffix(got, want) && !strings.Contains(got, want+": ") {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestFromFrontMatter(t *testing.T) {
	for text, want := range map[string]string{
		"title: a: b\nrubric:\n  A (max 5): a: b\n    c\nstatus: [\n" +
			"pass_threshold: 4/5\n": "true [{a A 0 5 a: b c}] 80",
		"Rubric:\nA (max 5): a\nowner: b\n":                            "true [{a A 0 5 a}] 60",
		"rubric: A (max 5): a\n":                                       "true [{a A 0 5 a}] 60",
		"rubric:\n- id: a\n  max: 2\ntags:\n- b\n":                     "true [{a  0 2 }] 60",
		"rubric: {items: [{id: a, max: 2}], pass_threshold_pct: 50}\n": "true [{a  0 2 }] 50",
		"title: a\nrubric: strict.yaml\n":                              `true line 3: "strict.yaml" is not an item`,
		"rubric:\n":                                                    "true line 1: it has no items",
		"request: |\n  rubric: none\nthreshold: 5\n":                   "false [] 0",
	} {
		scale, found, err := FromFrontMatter(text)
		if got := fmt.Sprint(found, " ", show(scale, err)); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

// FuzzParse checks that any text gives a scale that a review can be scored on, or an error with a fix.
func FuzzParse(f *testing.F) {
	for _, text := range shapes {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		scale, err := Parse(text)
		requireUsable(t, scale, err)
		if scale, found, err := FromFrontMatter(text); found {
			requireUsable(t, scale, err)
		}
	})
}

func requireUsable(t *testing.T, scale grading.Scale, err error) {
	t.Helper()
	if err != nil {
		if e, ok := errors.AsType[*fault.Error](err); !ok || e.Exit != fault.ExitBadInput || e.Fix == "" ||
			strings.Contains(e.Message, "\n") {
			t.Fatalf("an error that is not one line with a fix: %#v", err)
		}
		return
	}
	sound := len(scale.Items) > 0 && 0 <= scale.Threshold && scale.Threshold <= 100
	seen := map[string]bool{"": true}
	for _, it := range scale.Items {
		sound = sound && !seen[it.ID] && 0 <= it.Min && it.Min < it.Max && it.Max <= maxScore
		seen[it.ID] = true
	}
	if !sound {
		t.Fatalf("an unusable scale: %+v", scale)
	}
}
