package submission

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/notch/notch/state/internal/flow/grading"
)

// number reads a score, which agents write as 82, "82" or "82%".
func number(what, text string) (float64, error) {
	value, err := strconv.ParseFloat(strings.TrimSpace(strings.TrimSuffix(text, "%")), 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		return 0, fmt.Errorf("%s is %.40q; it must be a number", what, text)
	}
	return value, nil
}

func scores(scoring *grading.Scoring, o object, review *grading.Review) (err error) {
	if scoring == nil {
		return nil
	}
	if text := o.scalar(scoring.Stated); text != "" {
		stated, err := number(scoring.Stated, text)
		review.StatedScore = &stated
		if err != nil {
			return err
		}
	}
	if len(scoring.Marks) > 0 {
		review.Scores, err = marks(scoring, o)
	} else {
		review.Scores, err = items(scoring, o)
	}
	return err
}

// items finds each item's score by its ID, or else by its label.
func items(scoring *grading.Scoring, review object) ([]grading.Score, error) {
	raw := review.take(scoring.Key)
	if raw == nil {
		return nil, nil
	}
	o, err := objectOf(raw, scoring.Key+".")
	if err != nil {
		return nil, err
	}
	var found []grading.Score
	var ids []string
	for _, item := range scoring.Items {
		ids = append(ids, item.ID)
		if text := cmp.Or(o.scalar(item.ID), o.scalar(item.Label)); text != "" {
			value, err := number(o.path+item.ID, text)
			found = append(found, grading.Score{Name: item.ID, Value: value})
			if err != nil {
				return nil, err
			}
		}
	}
	if len(o.fields) > 0 {
		return nil, fmt.Errorf("%s%s is not an item of the rubric; these are: %s",
			o.path, o.firstKey(), strings.Join(ids, ", "))
	}
	return found, nil
}

func marks(scoring *grading.Scoring, review object) ([]grading.Score, error) {
	list, err := review.list(scoring.Key)
	if err != nil {
		return nil, err
	}
	var found []grading.Score
	for i, item := range list {
		o, err := objectOf(item, fmt.Sprintf("%s[%d].", scoring.Key, i))
		if err != nil {
			return nil, err
		}
		var score grading.Score
		err = o.readTexts(
			textField{"name", &score.Name}, textField{"result", &score.Mark}, textField{"note", &score.Note})
		if err != nil {
			return nil, err
		}
		named := func(m grading.MarkValue) bool { return strings.EqualFold(m.Name, score.Mark) }
		if i := slices.IndexFunc(scoring.Marks, named); i >= 0 {
			score.Mark = scoring.Marks[i].Name
			score.Value = scoring.Marks[i].Value
		}
		found = append(found, score)
	}
	return found, nil
}
