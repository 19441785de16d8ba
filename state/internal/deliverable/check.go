package deliverable

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/notch/notch/state/internal/charset"
)

const (
	maxBytes    = 32 << 20
	maxProblems = 20
)

// Verdict is what is wrong with a file. Each problem is one line that starts with a path.
type Verdict struct {
	Problems []string
	// Fatal means that the file is absent or corrupt, not merely incomplete.
	Fatal bool
}

// Check judges the file at name by spec. A pattern must match at least one file, and each is judged.
func Check(fsys fs.FS, name string, spec Spec) Verdict {
	name = path.Clean(name)
	names := []string{name}
	if _, err := fs.Stat(fsys, name); err != nil && strings.ContainsAny(name, "*?[{") {
		names, _ = doublestar.Glob(fsys, name, doublestar.WithFilesOnly())
		if len(names) == 0 {
			return Verdict{Problems: []string{name + ": no file matches"}}
		}
	}
	var verdict Verdict
	for _, name := range names {
		problems, err := checkFile(fsys, name, spec)
		if err != nil {
			problems = []string{err.Error()}
			verdict.Fatal = true
		}
		for _, problem := range problems {
			verdict.Problems = append(verdict.Problems, name+": "+problem)
		}
	}
	if extra := len(verdict.Problems) - maxProblems; extra > 1 {
		verdict.Problems = append(verdict.Problems[:maxProblems], fmt.Sprintf("%s: and %d more problems", name, extra))
	}
	return verdict
}

// checkFile returns an error for a file that is absent or corrupt.
func checkFile(fsys fs.FS, name string, spec Spec) ([]string, error) {
	data, err := readText(fsys, name)
	switch {
	case err != nil:
		return nil, err
	case spec.wantsMarkdown():
		return checkMarkdown(string(data), spec), nil
	case !spec.wantsJSON() && isJSONName(name):
		return nil, requireJSON(data)
	case !spec.wantsJSON():
		return nil, nil
	}
	top, err := parseObject(data)
	if err != nil {
		return nil, err
	}
	return checkObject(fsys, name, top, spec), nil
}

func checkObject(fsys fs.FS, name string, top object, spec Spec) []string {
	var problems []string
	for _, field := range spec.Fields {
		if top.get(field) == nil {
			problems = append(problems, fmt.Sprintf("the field %q is missing or blank", field))
		}
	}
	for _, field := range spec.Filled {
		if raw := top.get(field); raw != nil && saysNothing(raw) {
			problems = append(problems, fmt.Sprintf("the field %q says nothing; fill it in", field))
		}
	}
	problems = append(problems, spec.checkValues("", top)...)
	if spec.Steps == nil {
		return problems
	}
	steps := readList(fsys, name, top)
	problems = append(problems, spec.Steps.check(steps)...)
	for _, e := range steps.entries {
		problems = append(problems, spec.checkValues(e.ID+": ", e.members)...)
	}
	return problems
}

func (s Spec) checkValues(where string, o object) []string {
	var problems []string
	for _, field := range slices.Sorted(maps.Keys(s.OneOf)) {
		raw, allowed := o.get(field), s.OneOf[field]
		isGiven := func(word string) bool { return Fold(word) == Fold(text(raw)) }
		if raw != nil && !slices.ContainsFunc(allowed, isGiven) {
			problems = append(problems, fmt.Sprintf("%sthe field %q is %.64q; it must be one of %s",
				where, field, cmp.Or(text(raw), string(raw)), strings.Join(allowed, ", ")))
		}
	}
	return problems
}

func isJSONName(name string) bool { return strings.EqualFold(path.Ext(name), ".json") }

// readText returns a file as UTF-8 without a byte-order mark.
func readText(fsys fs.FS, name string) ([]byte, error) {
	if !fs.ValidPath(name) {
		return nil, errors.New("it is outside the plan's folder")
	}
	switch info, err := fs.Stat(fsys, name); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, errors.New("the file does not exist")
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular() || info.Size() > maxBytes:
		return nil, errors.New("it must be a text file of at most 32 MiB")
	}
	data, err := fs.ReadFile(fsys, name)
	data = charset.Lenient(data)
	switch {
	case err != nil:
		return nil, err
	case len(bytes.TrimSpace(data)) == 0:
		return nil, errors.New("the file is empty")
	case bytes.IndexByte(data, 0) >= 0:
		return nil, errors.New("it is not text; save it as UTF-8")
	}
	return data, nil
}
