package host

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
	"go.yaml.in/yaml/v3"

	"github.com/notch/notch/state"
)

// contents returns every file and link under root.
func contents(t *testing.T, root string) map[string]string {
	t.Helper()
	found := map[string]string{}
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		} else if entry.Type() == fs.ModeSymlink {
			found[name], err = os.Readlink(filepath.Join(root, name))
			return err
		}
		data, err := os.ReadFile(filepath.Join(root, name))
		found[name] = string(data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return found
}

// roundTrip sets a host up twice and removes it, and returns the files as they were in between.
func roundTrip(t *testing.T, root string, name Name) map[string]string {
	t.Helper()
	before := contents(t, root)
	if _, err := SetupWith(root, name, Options{Allow: true}); err != nil {
		t.Fatal(err)
	}
	between := contents(t, root)
	if again, err := Setup(root, name); err != nil || len(again.Wrote) > 0 {
		t.Errorf("a second setup gave %+v and %v", again, err)
	}
	if _, err := Remove(root, name); err != nil {
		t.Fatal(err)
	}
	if after := contents(t, root); !maps.Equal(after, before) {
		t.Errorf("removal left\n%q\nand not\n%q", after, before)
	}
	return between
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	gemini, _ := named(Gemini)
	for _, c := range []struct{ name, agents, settings string }{
		{"no last line end", "# A", `{"a":1}`},
		{"CRLF and a BOM", "\ufeff# A\r\n", "\ufeff{\r\n\t\"a\": [1, 2.50, \"\\u00e9<\"]\r\n}\r\n"},
		{"blank lines", "\n# A\n\n\n", "\n{\n\n  \"hooks\" : {\n    \"Other\": [] \n  } ,\n\n  \"z\": 1\n\n}\n\n"},
		{
			"Latin-1 and comments", "caf\xe9\n",
			"// a\n{ /* b */\n  \"hooks\": {\n    \"BeforeTool\": [\n      null // c\n    ] // d\n  }\n}\n",
		},
		{"nothing but a comment", "<!-- a -->\n", "{\n  // a\n}\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			files := roundTrip(t, checkout(t, map[string]string{
				agentsFile: c.agents, gemini.settings: c.settings, gemini.ignoreFile: c.agents,
			}), Gemini)
			settings, err := readJSON(strings.TrimPrefix(files[gemini.settings], bom), true)
			if err != nil {
				t.Fatal(err)
			}
			for _, event := range gemini.events() {
				if len(gemini.handlers(settings, event)) != 1 {
					t.Errorf("%s has no one hook in %s", event, settings)
				}
			}
			both := files[agentsFile] + files[gemini.settings] + files[gemini.ignoreFile]
			if strings.Contains(both, "\r") && strings.Count(both, "\r\n") != strings.Count(both, "\n") {
				t.Errorf("line ends are mixed: %q", both)
			}
		})
	}
}

func TestOddLineEndsComeBack(t *testing.T) {
	for _, text := range []string{"# A\r\nB\n", "# A\nB\r\n", "# A\rB\r"} {
		roundTrip(t, checkout(t, map[string]string{agentsFile: text}), Codex)
	}
}

func TestUnusableFilesChangeNothing(t *testing.T) {
	const settings = ".claude/settings.json"
	for _, c := range []struct{ file, text, want string }{
		{settings, "{\n\"a\": 1,\n}", "line 2: a comma follows the last item"},
		{settings, "{} // a", "comment"},
		{settings, "{\"hooks\": {},\n\"hooks\": {}}", `line 2: the key "hooks" is there twice`},
		{settings, "[]", "object"},
		{settings, `{"hooks": null}`, "object"},
		{settings, `{"hooks": {"Stop": {}}}`, "hooks.Stop must be a list"},
		{settings, "\xff\xfe{\x00}\x00", "UTF-8"},
		{settings + "/folder", "", "is a directory"},
		{agentsFile, "<!-- notch:begin 0 -->\nMine\n", "notch:end"},
		{agentsFile, "<!-- notch:end -->\n", "notch:begin"},
	} {
		root := checkout(t, map[string]string{c.file: c.text})
		before := contents(t, root)
		for _, change := range []func(string, Name) (*Changes, error){Setup, Remove} {
			_, err := change(root, Claude)
			refusal, ok := errors.AsType[*state.Error](err)
			if !ok || !strings.Contains(refusal.Message, c.want) || !maps.Equal(contents(t, root), before) {
				t.Errorf("%q: got %v, want %q and no change", c.text, err, c.want)
			}
		}
	}
}

func TestLinks(t *testing.T) {
	link := func(files map[string]string, name, target string) string {
		root := checkout(t, files)
		if err := os.Symlink(target, filepath.Join(root, name)); err != nil {
			t.Fatal(err)
		}
		return root
	}
	for real, root := range map[string]string{
		agentsFile:  link(map[string]string{}, "CLAUDE.md", agentsFile),
		"CLAUDE.md": link(map[string]string{"CLAUDE.md": "# A\n"}, agentsFile, "CLAUDE.md"),
	} {
		text := roundTrip(t, root, Claude)[real]
		if !strings.Contains(text, "notch prime") || strings.Contains(text, "@AGENTS.md") {
			t.Errorf("%s holds %q", real, text)
		}
	}
	outside := t.TempDir()
	_, err := Setup(link(map[string]string{}, ".claude", outside), Claude)
	if err == nil || len(contents(t, outside)) > 0 {
		t.Errorf("a link out of the repository gave %v", err)
	}
}

func TestOwnImportIsEnough(t *testing.T) {
	const memory = "See @AGENTS.md first.\n"
	if got := roundTrip(t, checkout(t, map[string]string{"CLAUDE.md": memory}), Claude)["CLAUDE.md"]; got != memory {
		t.Errorf("CLAUDE.md became %q", got)
	}
}

func TestOlderTextsAreReplaced(t *testing.T) {
	root := checkout(t, map[string]string{
		agentsFile:  section{before: "# A\n"}.with("Older.\n") + "\nMine.\n",
		sharedSkill: strings.ReplaceAll(withDigest(sharedSkill, "Older.\n"), "\n", "\r\n"),
	})
	if _, err := Setup(root, Codex); err != nil {
		t.Fatal(err)
	}
	files := contents(t, root)
	if strings.Contains(files[agentsFile]+files[sharedSkill], "Older") ||
		!strings.HasSuffix(files[agentsFile], "-->\n\nMine.\n") {
		t.Errorf("got %q and %q", files[agentsFile], files[sharedSkill])
	}
}

func TestDefinitionsParse(t *testing.T) {
	for _, h := range hosts() {
		for _, d := range h.definitions() {
			if d.name == h.plugin {
				continue
			}
			var head struct{ Name, Description string }
			var err error
			if text := withDigest(d.name, d.text); strings.HasSuffix(d.name, ".toml") {
				err = toml.Unmarshal([]byte(text), &head)
			} else {
				err = yaml.Unmarshal([]byte(strings.Split(text, "---\n")[1]), &head)
			}
			if err != nil || head.Name == "" || !strings.Contains(d.name, head.Name) || head.Description == "" {
				t.Errorf("%s: %+v, %v", d.name, head, err)
			}
		}
	}
}
