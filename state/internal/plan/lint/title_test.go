package lint

import "testing"

func TestTitlesOfTestTasks(t *testing.T) {
	for title, want := range map[string]bool{
		"Write tests for the parser":        true,
		"Create order service unit tests":   true,
		"E2E tests":                         true,
		"Add tests and fix the parser":      false,
		"Add login with unit tests":         false,
		"Add login, unit tests":             false,
		"Create a script to run unit tests": false,
		"Fix tests":                         false,
		"Add the page that lists lab tests": false,
	} {
		if got := isTestTitle(title); got != want {
			t.Errorf("isTestTitle(%q) = %v", title, got)
		}
	}
}
