package submission

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/notch/notch/state/internal/flow/grading"
)

// ReviewFlags add to a review's JSON, or stand in for it.
type ReviewFlags struct {
	Summary  string
	Set      []string // NAME=VALUE: an observation, a score, a note or the stated verdict
	Findings []string // GRADE|FILE:LINE|ISSUE|ADVICE
	Fixed    []string // FILE:LINE|DESCRIPTION
}

// Review reads a review in the shape that the rubric gives it.
func Review(rubric *grading.Rubric, data []byte, flags ReviewFlags) (grading.Review, error) {
	o, err := document(data)
	if err != nil {
		return grading.Review{}, err
	}
	return readReview(rubric, o, flags)
}

func readReview(rubric *grading.Rubric, o object, flags ReviewFlags) (grading.Review, error) {
	review := grading.Review{Observations: map[string]string{}}
	if len(rubric.Notes) > 0 {
		review.Notes = grading.Answers{}
	}
	list := rubric.ListKey()
	_, listed := o.fields[fold(list)]
	if err := readParts(rubric, o, &review); err != nil {
		return review, err
	}
	// Findings that are given under the wrong key must not be taken for "no findings".
	onlyFindingsDecide := len(rubric.Grades) > 0 && !rubric.MustState && rubric.Scores == nil
	for _, key := range slices.Sorted(maps.Keys(o.fields)) {
		if !listed && onlyFindingsDecide {
			return review, fmt.Errorf("%s is missing, and %q is not a key of a review", list, key)
		}
		var items []map[string]json.RawMessage
		if json.Unmarshal(o.fields[key], &items) == nil && len(items) > 0 {
			return review, fmt.Errorf("%q is not a key of a review, "+
				"and what it lists would go unread; faults belong under %s", key, list)
		}
	}
	return review, flags.addTo(&review, rubric)
}

// readParts takes from o each part that the rubric knows.
func readParts(rubric *grading.Rubric, o object, review *grading.Review) error {
	var verdict string
	err := o.readTexts(
		textField{"summary", &review.Summary}, textField{rubric.Stated, &review.Stated}, textField{"verdict", &verdict})
	if err != nil {
		return err
	}
	review.Stated = cmp.Or(review.Stated, verdict)
	review.Findings, err = findings(rubric, o, rubric.ListKey(), rubric.TextKey())
	if err != nil {
		return err
	}
	review.Fixed, err = findings(rubric, o, "auto_fixed", "description")
	if err != nil {
		return err
	}
	if err := observations(rubric, o, review.Observations); err != nil {
		return err
	}
	if err := notes(rubric, o, review.Notes); err != nil {
		return err
	}
	return scores(rubric.Scores, o, review)
}

func notes(rubric *grading.Rubric, review object, into grading.Answers) error {
	for _, note := range rubric.Notes {
		texts, err := review.texts(note.Name)
		if err != nil {
			return err
		}
		if len(texts) > 0 {
			into[note.Name] = texts
		}
	}
	return nil
}

func observationKeys(rubric *grading.Rubric) []string {
	var keys []string
	for _, grade := range rubric.Grades {
		if grade.Observation != "" {
			keys = append(keys, grade.Observation)
		}
	}
	return keys
}

func observations(rubric *grading.Rubric, review object, into map[string]string) error {
	raw := review.take("observations")
	if raw == nil {
		return nil
	}
	o, err := objectOf(raw, "observations.")
	if err != nil {
		return err
	}
	for _, key := range observationKeys(rubric) {
		text, err := o.text(key)
		if err != nil {
			return err
		}
		if text != "" {
			into[key] = text
		}
	}
	return nil
}

func findings(rubric *grading.Rubric, review object, list, textKey string) ([]grading.Finding, error) {
	items, err := review.list(list)
	if err != nil {
		return nil, err
	}
	var found []grading.Finding
	for i, item := range items {
		o, err := objectOf(item, fmt.Sprintf("%s[%d].", list, i))
		if err != nil {
			return nil, err
		}
		f := grading.Finding{Tag: o.scalar(rubric.Tag)}
		err = o.readTexts(textField{rubric.Key, &f.Grade}, textField{"file", &f.File},
			textField{textKey, &f.Issue}, textField{rubric.Advice, &f.Advice})
		if err != nil {
			return nil, err
		}
		f = normalizeFinding(rubric, f)
		if raw := strings.Trim(string(o.take("line")), `" `); raw != "" {
			first, _, _ := strings.Cut(raw, "-")
			f.Line, err = strconv.Atoi(strings.TrimSuffix(first, ".0"))
			if err != nil {
				return nil, fmt.Errorf("%sline must be a line number", o.path)
			}
		}
		found = append(found, f)
	}
	return found, nil
}

// normalizeFinding reads "b" and "B:design" as grade B, and splits the line off "a.go:9".
// A grade whose two halves disagree stays as typed, and is refused.
func normalizeFinding(rubric *grading.Rubric, f grading.Finding) grading.Finding {
	if rubric.Key == "" && len(rubric.Grades) > 0 {
		f.Grade = rubric.Grades[0].Name
	}
	name, label, _ := strings.Cut(f.Grade, ":")
	named := func(g grading.Grade) bool {
		return label != "" && (fold(label) == fold(g.Title) || fold(label) == fold(g.Observation))
	}
	for _, grade := range rubric.Grades {
		if strings.EqualFold(strings.TrimSpace(name), grade.Name) &&
			(named(grade) || !slices.ContainsFunc(rubric.Grades, named)) {
			f.Grade = grade.Name
		}
	}
	if colon := strings.LastIndexByte(f.File, ':'); colon > 0 {
		if line, err := strconv.Atoi(f.File[colon+1:]); err == nil {
			f.File = f.File[:colon]
			f.Line = line
		}
	}
	return f
}

func (flags ReviewFlags) addTo(review *grading.Review, rubric *grading.Rubric) error {
	review.Summary = cmp.Or(strings.TrimSpace(flags.Summary), review.Summary)
	for _, flag := range flags.Set {
		if err := set(review, rubric, flag); err != nil {
			return err
		}
	}
	for _, flag := range flags.Findings {
		part := parts(flag, 4)
		if rubric.Key == "" {
			part = append([]string{""}, parts(flag, 3)...)
		}
		if part[2] == "" {
			shape := strings.Trim(rubric.Key+"|FILE:LINE|ISSUE|"+rubric.Advice, "|")
			return fmt.Errorf("--finding %q: it must be %s", flag, strings.ToUpper(shape))
		}
		finding := grading.Finding{Grade: part[0], File: part[1], Issue: part[2], Advice: part[3]}
		review.Findings = append(review.Findings, normalizeFinding(rubric, finding))
	}
	for _, flag := range flags.Fixed {
		part := parts(flag, 2)
		fixable := slices.IndexFunc(rubric.Grades, func(g grading.Grade) bool { return g.Fixable })
		if part[1] == "" || len(rubric.Grades) == 0 {
			return fmt.Errorf("--fixed %q: it must be FILE:LINE|DESCRIPTION", flag)
		}
		fixed := grading.Finding{Grade: rubric.Grades[max(fixable, 0)].Name, File: part[0], Issue: part[1]}
		review.Fixed = append(review.Fixed, normalizeFinding(rubric, fixed))
	}
	return nil
}

// set puts one NAME=VALUE where the rubric has a place of that name.
func set(review *grading.Review, rubric *grading.Rubric, flag string) error {
	observed := observationKeys(rubric)
	var noted, scored []string
	for _, note := range rubric.Notes {
		noted = append(noted, note.Name)
	}
	if rubric.Scores != nil {
		for _, item := range rubric.Scores.Items {
			scored = append(scored, item.ID)
		}
	}
	known := slices.Concat(observed, noted, scored)
	if rubric.Stated != "" {
		known = append(known, rubric.Stated)
	}
	name, value, err := setting(flag, known)
	switch {
	case err != nil:
		return err
	case name == rubric.Stated:
		review.Stated = value
	case slices.Contains(observed, name):
		review.Observations[name] = value
	case slices.Contains(noted, name):
		review.Notes[name] = append(review.Notes[name], value)
	default:
		points, err := number("--set "+name, value)
		review.Scores = slices.DeleteFunc(review.Scores, func(s grading.Score) bool { return s.Name == name })
		review.Scores = append(review.Scores, grading.Score{Name: name, Value: points})
		return err
	}
	return nil
}

// parts splits a flag into exactly n trimmed parts, of which the last may hold bars.
func parts(flag string, n int) []string {
	all := make([]string, n)
	for i, part := range strings.SplitN(flag, "|", n) {
		all[i] = strings.TrimSpace(part)
	}
	return all
}
