package forge

import "testing"

func TestParseProject(t *testing.T) {
	for address, want := range map[string]project{
		"https://github.com/team/app.git":           {"github.com", "team/app"},
		"https://user:token@GitHub.com/team/app/":   {"github.com", "team/app"},
		"git@github.com:team/app.git":               {"github.com", "team/app"},
		"github.com-work:team/app":                  {"github.com", "team/app"},
		"ssh://git@ssh.github.com:443/team/app.git": {"github.com", "team/app"},
		"ssh://git@gitlab.example.com:2222/a/b/c":   {"gitlab.example.com", "a/b/c"},
		"/srv/github.com/app.git":                   {},
		"file:///srv/app.git":                       {},
	} {
		if got := parseProject(address); got != want {
			t.Errorf("%s: got %v, want %v", address, got, want)
		}
	}
}

func TestChooseNamesTheProgramThatIsMissing(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	t.Setenv("GH_HOST", "code.example.com")
	t.Setenv("GITLAB_HOST", "https://lab.example.com")
	for address, want := range map[string]string{
		"git@github.com:a/b":           "gh",
		"git@code.example.com:a/b":     "gh",
		"https://gitlab.com/a/b":       "glab",
		"https://lab.example.com/a/b":  "glab",
		"https://example.com/github/b": "",
		"/srv/app.git":                 "",
	} {
		if forge, missing := Choose(Choice{BaseURL: address, BranchURL: address}); forge != nil || missing != want {
			t.Errorf("%s: got %v and %q, want %q", address, forge, missing, want)
		}
	}
}

func TestLastURLPrefersALineOfItsOwn(t *testing.T) {
	for output, want := range map[string]string{
		"https://f.invalid/pull/3\r\nsee https://f.invalid/help.\n": "https://f.invalid/pull/3",
		"Opened (https://f.invalid/pull/3).":                        "https://f.invalid/pull/3",
		`{"url": "https://f.invalid/pull/3"}`:                       "https://f.invalid/pull/3",
		"done":                                                      "",
	} {
		if got := lastURL(output); got != want {
			t.Errorf("%q: got %q, want %q", output, got, want)
		}
	}
}
