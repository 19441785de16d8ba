package tier

import (
	"fmt"
	"math"
	"strings"
	"testing"
)

func TestScore(t *testing.T) {
	for _, c := range []struct {
		size Size
		want string
	}{
		{Size{Title: "Tidy up"}, "0 haiku"},
		{Size{Title: "Tidy up", Files: 6, Domains: 1}, "30 haiku"},
		{Size{Title: "Tidy up", Files: 1, Domains: 3}, "35 sonnet"},
		{Size{Title: "Tidy up", Files: 7, Architecture: true}, "60 sonnet"},
		{Size{Title: "Tidy up", Files: 8, Architecture: true}, "65 opus"},
		{Size{Title: "Tidy up", Files: math.MaxInt, Domains: math.MaxInt}, "70 opus"},
		{Size{Title: "Tidy up", Domains: math.MinInt}, "0 haiku"},
		{Size{Title: "Encrypt what ENCRYPT missed"}, "5 haiku"},
		{Size{Title: "Inform the librarian"}, "10 haiku"},
		{Size{Title: "WCAG: a11y of the schema browser"}, "10 haiku"},
		{Size{Title: "Redesign the containers", Files: 9, Domains: 4, Architecture: true}, "100 opus"},
	} {
		if a := Score(c.size); fmt.Sprint(a.Score, " ", a.Tier) != c.want {
			t.Errorf("%+v: got %d %s, want %s", c.size, a.Score, a.Tier, c.want)
		}
	}
}

func TestRaised(t *testing.T) {
	for from, want := range map[Tier]Tier{Haiku: Sonnet, Sonnet: Opus, Opus: Opus} {
		if got := from.Raised(); got != want {
			t.Errorf("%s: got %s, want %s", from, got, want)
		}
	}
}

func TestDomainOf(t *testing.T) {
	for want, files := range map[Domain]string{
		DevOps: "Dockerfile api/Dockerfile.dev web.dockerfile docker-compose.test.yml compose.yaml sub/Makefile " +
			"main.tf vault.hcl .github/workflows/ci.yml k8s/ ops/helm/render.go ansible/filter.py",
		Backend:  "a.py b/a.go A.JAVA a.rb a.php a.rs a.c a.cpp a.cs src/**/*.go dockerfile.go overwhelm/a.go",
		Frontend: "a.tsx a.d.ts a.jsx a.js a.css a.scss a.less a.vue a.html a.svelte compose.ts",
		General:  "README.md package.json composer.yml .github/dependabot.yml a.csv go.mod src/ helm",
	} {
		for file := range strings.FieldsSeq(files) {
			if got := domainOf(file); got != want {
				t.Errorf("%s: got %s, want %s", file, got, want)
			}
		}
	}
}

func TestAssess(t *testing.T) {
	for files, want := range map[string]string{
		"":                    "0 general []",
		"a.md":                "5 general [general]",
		"a.go a_test.go":      "10 backend [backend]",
		"a.md b.md c.css":     "30 frontend [frontend general]",
		"a.ts a.go":           "25 backend [backend frontend]",
		"Makefile a.ts b.vue": "30 frontend [devops frontend]",
	} {
		if a := Assess("Tidy up", strings.Fields(files), false); fmt.Sprint(a.Score, " ", a.Domain, " ",
			a.Domains) != want {
			t.Errorf("%q: got %+v, want %s", files, a, want)
		}
	}
}
