package check

import (
	"slices"
	"strings"
	"testing"
)

func TestPrograms(t *testing.T) {
	for command, want := range map[string]string{
		"go test ./...":                       "go",
		"cd web && CI=1 npm test | tee out":   "cd npm tee",
		"./gradlew test; make":                "make",
		`grep -q 'a; b' file && other`:        "grep other",
		"s=0; a || s=$?; (cd x && b) || s=$?": "a cd b",
		"f() { a; }; f":                       "",
		"export PATH=bin; a":                  "",
		"pytest 2>&1":                         "pytest",
		"py$V -m pytest":                      "",
		". .venv/bin/activate && pytest":      "",
		"make && PATH=bin:/bin tool && other": "make",
		"true # a comment; with words":        "true",
	} {
		if got := strings.Join(Programs(command), " "); got != want {
			t.Errorf("Programs(%q) = %q, want %q", command, got, want)
		}
	}
}

func TestAbsent(t *testing.T) {
	got, err := Absent(t.Context(), []string{"cd", "if", "sh", "no-such-program", "-x"})
	if want := []string{"no-such-program", "-x"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("Absent = %q, %v; want %q", got, err, want)
	}
}
