package grading

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Scoring is the scores that a review gives, and the verdict that their total leads to.
type Scoring struct {
	// Key is their JSON key.
	Key string `toml:"key"`
	Scale
	// Marks replaces Items: the reviewer names each thing that they checked, and gives it one of these marks.
	Marks []MarkValue `toml:"marks"`
	// Bands gives further verdicts, each for totals below some percentage of the maximum.
	Bands []Band `toml:"bands"`
	// Stated is the key of the total, in percent, that a reviewer may state.
	Stated string `toml:"stated"`
	// Replaceable lets a plan, or `start --rubric`, give its own items and threshold.
	Replaceable bool `toml:"replaceable"`
}

// MarkValue is a word for how a check went, and its score out of 1.
type MarkValue struct {
	Name  string  `toml:"name"`
	Value float64 `toml:"value"`
}

// Band is the verdict for a total under Below percent.
type Band struct {
	Below   float64 `toml:"below"`
	LeadsTo Verdict `toml:"leads_to"`
}

// Score is what a reviewer gave one item, or one check.
type Score struct {
	Name  string  `json:"name"`
	Value float64 `json:"value"`
	Mark  string  `json:"mark,omitempty"`
	Note  string  `json:"note,omitempty"`
}

// slack absorbs floating-point error, so that exactly 80% does not count as below 80.
const slack = 1e-9

// Number writes a score with no more digits than it needs, and never rounds it up to a threshold.
func Number(value float64) string {
	return strconv.FormatFloat(TwoPlaces(value), 'f', -1, 64)
}

// Max returns the highest score that can be given under that name.
func (s *Scoring) Max(name string) float64 {
	if i := slices.IndexFunc(s.Items, func(item Item) bool { return item.ID == name }); i >= 0 {
		return s.Items[i].Max
	}
	return 1
}

// Percent returns the total of valid scores as a share of the highest.
func (s *Scoring) Percent(scores []Score) float64 {
	var total, most float64
	for _, score := range scores {
		total += score.Value
		most += s.Max(score.Name)
	}
	return 100 * total / most
}

// Ladder returns the bands from lowest to highest, including a failing band for Threshold.
func (s *Scoring) Ladder() []Band {
	bands := slices.Clone(s.Bands)
	if s.Threshold > 0 {
		bands = append(bands, Band{Below: s.Threshold, LeadsTo: Reject})
	}
	slices.SortFunc(bands, func(a, b Band) int { return cmp.Compare(a.Below, b.Below) })
	return bands
}

// VerdictOf returns what the total of valid scores leads to.
func (s *Scoring) VerdictOf(scores []Score) Verdict {
	for _, band := range s.Ladder() {
		if s.Percent(scores)+slack < band.Below {
			return band.LeadsTo
		}
	}
	return Accept
}

func (s *Scoring) markNames() []string {
	names := make([]string, len(s.Marks))
	for i, mark := range s.Marks {
		names[i] = mark.Name
	}
	return names
}

// valid refuses scores that are missing or out of range, and a stated total that is not theirs.
func (s *Scoring) valid(review Review) error {
	check := s.validItems
	if len(s.Marks) > 0 {
		check = s.validMarks
	}
	if err := check(review.Scores); err != nil {
		return err
	}
	mean := s.Percent(review.Scores)
	if stated := review.StatedScore; stated != nil && !(math.Abs(*stated-mean) <= 1+slack) {
		return BadReport("%s is %s, which disagrees with the %s: they come to %s",
			s.Stated, Number(*stated), s.Key, Number(mean))
	}
	return nil
}

func (s *Scoring) validItems(scores []Score) error {
	for _, item := range s.Items {
		switch i := slices.IndexFunc(scores, func(score Score) bool { return score.Name == item.ID }); {
		case i < 0:
			return BadReport("%s.%s is missing", s.Key, item.ID)
		case scores[i].Value > item.Max:
			return BadReport("%s.%s is %v, which is over its maximum of %v", s.Key, item.ID, scores[i].Value, item.Max)
		case !(scores[i].Value >= item.Min):
			return BadReport("%s.%s is %v, which is under its minimum of %v", s.Key, item.ID, scores[i].Value, item.Min)
		}
	}
	if len(scores) != len(s.Items) {
		return BadReport("%s must score each item once, and nothing else", s.Key)
	}
	return nil
}

func (s *Scoring) validMarks(scores []Score) error {
	if len(scores) == 0 {
		return BadReport("%s is missing or empty", s.Key)
	}
	for i, score := range scores {
		switch {
		case score.Name == "":
			return BadReport("%s[%d].name is missing or empty", s.Key, i)
		case !slices.Contains(s.Marks, MarkValue{Name: score.Mark, Value: score.Value}):
			return BadReport("%s[%d].result is %q; it must be %s",
				s.Key, i, score.Mark, strings.Join(s.markNames(), ", "))
		}
	}
	return nil
}

func (s *Scoring) shape() string {
	if len(s.Marks) > 0 {
		marks := strings.Join(s.markNames(), "|")
		return fmt.Sprintf(`%q: [{"name": "…", "result": %q, "note": "…"}]`, s.Key, marks)
	}
	items := make([]string, len(s.Items))
	for i, item := range s.Items {
		items[i] = fmt.Sprintf(`%q: <%v to %v>`, item.ID, item.Min, item.Max)
	}
	return fmt.Sprintf("%q: {%s}", s.Key, strings.Join(items, ", "))
}

// TwoPlaces cuts a score to two decimal places, and never rounds it up to a threshold.
func TwoPlaces(value float64) float64 { return math.Floor(value*100+slack) / 100 }
