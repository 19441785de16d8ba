package command

import "testing"

func TestPublishes(t *testing.T) {
	for text, want := range map[string]bool{
		"git push":                              true,
		"make && /usr/bin/git -C x commit -m y": true,
		"git --git-dir x push":                  true,
		`echo "$(git push)"`:                    true,
		"env A=1 timeout 5 git push":            true,
		`bash -lc 'cd x; sh -c "git push"'`:     true,
		"eval 'git commit'":                     true,
		"sh <<E\ngit push\nE":                   true,
		"git push\nnot ( shell":                 true,

		"grep -q 'git push' README.md": false,
		"echo git commit":              false,
		`sh -c "grep 'git push' a"`:    false,
		"make # then git push":         false,
		"git log --grep push":          false,
		"git -C push status":           false,
		"cat <<E\ngit push\nE":         false,
	} {
		if got := Publishes(text); got != want {
			t.Errorf("Publishes(%q) = %v", text, got)
		}
	}
}
