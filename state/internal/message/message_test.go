package message

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/config"
)

const trailers = "Notch-Plan: shop\nNotch-Task: 1.2\nNotch-Proof: proven"

func work(title string, changed ...string) Work {
	return Work{Plan: "shop", Tasks: []Task{{ID: "1.2", Title: title, Proof: "proven"}}, Changed: changed}
}

// repository has a commit with each message, and the files.
func repository(t *testing.T, files map[string]string, messages ...string) git.Checkout {
	t.Helper()
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	root := t.TempDir()
	commands := [][]string{{"init", "-q"}}
	for _, message := range messages {
		commands = append(commands, []string{
			"-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-q", "--allow-empty", "-m", message,
		})
	}
	for _, args := range commands {
		out, err := exec.CommandContext(t.Context(), "git", append([]string{"-C", root}, args...)...).CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(root, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	home, _ := git.At(root)
	return home
}

func TestTheDefaultFollowsTheRepository(t *testing.T) {
	const plain, conventional = "Read tabs (shop 1.2)", "feat: read tabs"
	for name, c := range map[string]struct {
		files   map[string]string
		history []string
		want    string
	}{
		"no commits":      {want: plain},
		"plain":           {history: []string{"Begin", "net/http: mend", "docs: one", "More"}, want: plain},
		"conventional":    {history: []string{"Initial commit", "feat(a)!: b"}, want: conventional},
		"notch's own":     {history: []string{"Begin", Own("start a 1"), Own("done a 1")}, want: plain},
		"earlier tasks":   {history: []string{"fix: a", "A\n\n" + trailers, "B\n\n" + trailers}, want: conventional},
		"commitlint":      {files: map[string]string{"commitlint.config.mjs": ""}, want: conventional},
		"its rc file":     {files: map[string]string{".commitlintrc": ""}, want: conventional},
		"in the manifest": {files: map[string]string{"package.json": `{"commitlint": {}}`}, want: conventional},
		"a manifest":      {files: map[string]string{"package.json": `{"name": "commitlint"}`}, want: plain},
	} {
		home := repository(t, c.files, c.history...)
		got, err := ForWork(t.Context(), home, config.Settings{}, work("Read tabs", "a.go"))
		if err != nil || got != c.want+"\n\n"+trailers {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestWhoChoosesTheMessage(t *testing.T) {
	for _, c := range []struct {
		given   string
		earlier []string
		want    string
	}{
		{" Given\r\n\r\nBody\r\n", []string{"Only"}, "Given\n\nBody"},
		{"", []string{"Only\n\nBody\n"}, "Only\n\nBody"},
		{"", []string{Own("hand over shop 1.2"), "Only"}, "Only"},
		{"", []string{"One", "Two"}, "1.2: Route /{task} in shop"},
		{" ", nil, "1.2: Route /{task} in shop"},
	} {
		w := work("Route /{task}")
		w.Given, w.Earlier = c.given, c.earlier
		if got := w.chosen(config.Commit{Task: "{task}: {title} in {plan}"}); got != c.want {
			t.Errorf("%q, %q: got %q", c.given, c.earlier, got)
		}
	}
}

func TestTrailersJoinThoseThatAreThere(t *testing.T) {
	for text, want := range map[string]string{
		"fix: a":                                   "fix: a\n\n",
		"A\n\nNote: this is\nprose.":               "A\n\nNote: this is\nprose.\n\n",
		"A\n\nCo-authored-by: B\n  folded":         "A\n\nCo-authored-by: B\n  folded\n",
		"A\n\nSigned-off-by: B\n[a remark]":        "A\n\nSigned-off-by: B\n[a remark]\n",
		"A\n\nnotch-proof: manual\n more":          "A\n\n",
		"A\n\nNotch-Task: 9\nRefs: 7\n" + trailers: "A\n\nRefs: 7\n",
	} {
		if got := work("").withTrailers(text); got != want+trailers {
			t.Errorf("%q: got %q", text, got)
		}
	}
}

func TestConventionalSubjects(t *testing.T) {
	for _, c := range [][3]string{
		{"Add the parser.", "a.go a_test.go", "feat: add the parser"},
		{"Fix tabs", "a.go", "fix: fix tabs"},
		{"Rename it", "a.go README.md", "refactor: rename it"},
		{"API limits", "a.go", "feat: implement API limits"},
		{"Écrire", "README.md", "docs: écrire"},
		{"Cover it", "a_test.go", "test: cover it"},
		{"Run it nightly", ".github/workflows/a.yml", "ci: run it nightly"},
		{"Fix(cli): Read tabs", "a.go", "fix(cli): read tabs"},
		{"解析器", "a.go", "feat: 解析器"},
		{"...", "", "chore: finish shop 1.2"},
	} {
		if got := work(c[0], strings.Fields(c[1])...).conventional(config.Settings{}); got != c[2] {
			t.Errorf("%q: got %q, want %q", c[0], got, c[2])
		}
	}
}

func TestLongTextFitsAndIsKeptWhole(t *testing.T) {
	for _, title := range []string{strings.Repeat("word ", 50), strings.Repeat("解😀", 90), strings.Repeat("x", 95)} {
		w := work(title, "a.go")
		w.Plan = title
		conventional := w.withTrailers(w.conventional(config.Settings{}))
		for _, got := range []string{conventional, Own(title), Merge(title, "1", title), Revert(title, "1", title)} {
			for line := range strings.SplitSeq(got, "\n") {
				if length(line) > longestLine {
					t.Errorf("%q is too long", line)
				}
			}
			if !strings.Contains(strings.Join(strings.Fields(got), ""), strings.ReplaceAll(title, " ", "")) {
				t.Errorf("%q lost text", got)
			}
		}
	}
}
