package deliverable

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/BurntSushi/toml"
)

type files map[string]string

func (f files) fs() fstest.MapFS {
	fsys := fstest.MapFS{}
	for name, text := range f {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return fsys
}

// expect takes one part of each problem in want, and a leading "!" for a fatal verdict.
func expect(t *testing.T, got Verdict, want string) {
	t.Helper()
	want, fatal := strings.CutPrefix(want, "!")
	parts := strings.FieldsFunc(want, func(r rune) bool { return r == '|' })
	if got.Fatal != fatal || len(got.Problems) != len(parts) {
		t.Fatalf("got %+v, want fatal=%v and %q", got, fatal, parts)
	}
	for i, part := range parts {
		if !strings.Contains(got.Problems[i], part) {
			t.Errorf("problem %q lacks %q", got.Problems[i], part)
		}
	}
}

func TestFields(t *testing.T) {
	spec := Spec{Fields: []string{"problem_statement", "constraints"}}
	for text, want := range map[string]string{
		`{"problem_statement":"x","constraints":[]}`:                "",
		"\ufeff{\"ProblemStatement\":\"x\",\r\n\"Constraints\":[]}": "",
		`{"problem_statement":" ","constraints":null}`:              `"problem_statement"|"constraints"`,
		"{\n\"a\":1,\n}":   "!a.json: line 3 is not valid JSON",
		"```json\n{}\n```": "!Markdown fence",
		"[]":               "!must be a JSON object",
		"null":             "!must be a JSON object",
		" \n":              "!empty",
		"{\x00":            "!not text",
	} {
		t.Run(want, func(t *testing.T) { expect(t, Check(files{"a.json": text}.fs(), "a.json", spec), want) })
	}
}

func TestFilesWithoutRules(t *testing.T) {
	fsys := files{"a.md": "x", "b/1.json": "[]", "b/2.json": "{"}.fs()
	for name, want := range map[string]string{
		"./a.md": "", "b/1.json": "", "b/*.json": "!b/2.json: line 1", "c/*.json": "no file matches",
		"c.md": "!does not exist", "b": "!must be a text file", "../a.md": "!outside",
	} {
		t.Run(name, func(t *testing.T) { expect(t, Check(fsys, name, Spec{}), want) })
	}
}

func TestHeadings(t *testing.T) {
	spec := Spec{Headings: []string{"Functional Requirements"}}
	for text, found := range map[string]bool{
		"## Functional Requirements":                    true,
		"\ufeff#### FUNCTIONAL requirements ####\r\n":   true,
		"# 2.1 🎯 **Functional-Requirements** (draft):":  true,
		"Functional Requirements\n---\n":                true,
		"````\n```\n````\n# Functional Requirements":    true,
		"\xff\xfe" + utf16("# Functional Requirements"): true,
		"## Non-Functional Requirements":                false,
		"Functional Requirements\n\n---":                false,
		"#Functional Requirements":                      false,
		"~~~\n## Functional Requirements\n~~~":          false,
		"<!--\n## Functional Requirements\n-->":         false,
		"---\nfunctional requirements: 1\n---\ntext":    false,
	} {
		want := "has no heading"
		if found {
			want = "has no text under"
		}
		t.Run(text, func(t *testing.T) { expect(t, Check(files{"a.md": text}.fs(), "a.md", spec), want) })
	}
}

func TestHeadingsNeedText(t *testing.T) {
	spec := Spec{Headings: []string{"Model"}}
	for text, want := range map[string]string{
		"## Model\r\nNone.\r\n":             "",
		"Model\n---\n- one":                 "",
		"## Model\n```sql\nCREATE t\n```":   "",
		"## Model\n### User\nA name":        "",
		"## Model\n## M-001: User\nA name":  "",
		"## Model\n### User\n## Next\ntext": "no text",
		"## Model\n**TBD**\n…":              "no text",
		"## Model\n<!-- later -->\n":        "no text",
		"## Model\n```\n```":                "no text",
	} {
		t.Run(text, func(t *testing.T) { expect(t, Check(files{"a.md": text}.fs(), "a.md", spec), want) })
	}
}

func TestValues(t *testing.T) {
	spec := Spec{Filled: []string{"users"}, OneOf: map[string][]string{"size": {"Low", "High"}}}
	for text, want := range map[string]string{
		`{"users":["Ada"],"size":" low"}`:  "",
		`{"users":[],"size":"banana"}`:     `says nothing|"banana"`,
		`{"users":[0,false],"size":"Low"}`: "says nothing",
		`{"users":"TBD","size":["Low"]}`:   "says nothing|must be one of",
	} {
		t.Run(text, func(t *testing.T) { expect(t, Check(files{"a.json": text}.fs(), "a.json", spec), want) })
	}
}

func utf16(ascii string) string { return strings.Join(strings.Split(ascii, ""), "\x00") + "\x00" }

func TestSection(t *testing.T) {
	spec := Spec{Section: &Section{Heading: "Epic", Item: "Story", List: "Stories"}}
	const isEmpty = `no "Epic" section holds`
	for text, want := range map[string]string{
		"## Epic 1: A\n### Stories\n1. Log in":                "",
		"## EPIC-001\n## User stories\n- Log in":              "",
		"## Epic 1\n**Stories**:\n* Log in":                   "",
		"## Epic 1\n### Stories\n#### Log in":                 "",
		"## Epic 1\n### Story 1.1: Log in":                    "",
		"## Epic 1\n## Epic 2\n- **STORY-002**: Log in":       "",
		"## Epic 1\n### Stories\n|ID|Title|\n|-|-|\n|S1|Log|": "",
		"## Epic 1\n### Stories\n|ID|Title|\n|-|-|":           isEmpty,
		"## Epic 1\n### Stories\n- TBD":                       isEmpty,
		"## Epic 1\n### Stories\n## Risks\n- many":            isEmpty,
		"## Epic 1\n- Priority: must\n- Story points: 5":      isEmpty,
		"## Epic 1\n## Notes\n- Story 1":                      isEmpty,
		"# Epics\n### Stories\n- Log in":                      "no heading that begins",
	} {
		t.Run(text, func(t *testing.T) { expect(t, Check(files{"a.md": text}.fs(), "a.md", spec), want) })
	}
}

// planOf writes a task, and its file, for each "ID:dependency".
func planOf(tasks ...string) files {
	f := files{}
	for i, task := range tasks {
		id, before, _ := strings.Cut(task, ":")
		tasks[i] = fmt.Sprintf(`{"task_id":%q,"depends_on":[%q],"convergence_criteria":["builds"]}`, id, before)
		f["p/.task/"+id+".json"] = tasks[i]
	}
	f["p/plan.json"] = `{"complexity":"Low","tasks":[` + strings.Join(tasks, ",") + `]}`
	return f
}

func (f files) replacing(old, text string) files {
	for name := range f {
		f[name] = strings.ReplaceAll(f[name], old, text)
	}
	return f
}

func (f files) with(name, text string) files {
	if f[name] = text; text == "" {
		delete(f, name)
	}
	return f
}

func TestStepRules(t *testing.T) {
	spec := Spec{Steps: &StepRules{Min: 2, Max: 7, Fields: []string{"convergence_criteria"},
		Shared: []string{"complexity"}, Files: true}}
	for _, c := range []struct {
		plan files
		want string
	}{
		{planOf("A", "B:a"), ""},
		{planOf("A", "B", "C", "D", "E", "F", "G"), ""},
		{planOf("A"), "needs 2 to 7 tasks, and has 1"},
		{planOf("A", "B", "C", "D", "E", "F", "G", "H"), "and has 8"},
		{planOf(), "missing or empty"},
		{planOf("A:B", "B:C", "C:B"), "cycle: B → C → B"},
		{planOf("A:A", "B"), "cycle: A → A"},
		{planOf("A", "B:Z"), `B depends on "Z"`},
		{planOf("A", "A"), "task 2: an earlier task has the ID A"},
		{planOf("A", "B").replacing(`"B"`, `"../B"`), "cannot be an ID"},
		{planOf("A", "B").replacing(`"builds"`, `" "`), `A: the field "convergence_criteria"|B: the field`},
		{planOf("A", "B").replacing(`"Low"`, `""`), `"complexity" is needed`},
		{planOf("A", "B").replacing(`"Low"`, `""`).replacing(`"task_id"`, `"complexity":1,"task_id"`), ""},
		{planOf("A", "B").with("p/.task/B.json", ""), "B: its file p/.task/B.json does not exist"},
		{planOf("A", "B").with("p/.task/B.json", "{"), "p/.task/B.json: line 1"},
		{planOf("A", "B").with("p/.task/B.json", `{"id":"A"}`), `holds the task "A"`},
		{planOf("A", "B").with("p/plan.json", "{"), "!not valid JSON"},
	} {
		t.Run(c.want, func(t *testing.T) { expect(t, Check(c.plan.fs(), "p/plan.json", spec), c.want) })
	}
}

func TestStepsComeInOrderAndAreFilledFromTheirFiles(t *testing.T) {
	plan := files{
		"plan.json": `{"tasks":["T1",{"id":"T2","title":"Inline","acceptance":"runs"},{"id":3}]}`,
		".task/T1.json": `{"title":"First","depends_on":["t2"],` +
			`"files":[{"path":"a.go"}],"convergence":{"criteria":["x","y"]}}`,
		".task/T2.json": `{"title":"From the file","description":"More"}`,
	}
	got, err := Steps(plan.fs(), "plan.json")
	want := []Step{
		{ID: "T2", Title: "Inline", Description: "More", File: ".task/T2.json", Criteria: []string{"runs"}},
		{ID: "T1", Title: "First", File: ".task/T1.json", Files: []string{"a.go"},
			DependsOn: []string{"T2"}, Criteria: []string{"x", "y"}},
		{ID: "3"},
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	if _, err := Steps(planOf("A:A").fs(), "p/plan.json"); err == nil {
		t.Error("a cycle was given an order")
	}
}

func TestSpecsFromTOML(t *testing.T) {
	for source, want := range map[string]string{
		"path='a/*.json'\nfields=['x1']\n[steps]\nmin=2\nmax=3\nfields=['x2']\nshared=['x3']\nfiles=true": "",
		"path='a.md'\nheadings=['x1']\n[section]\nheading='x2'\nlist='x3'":                                "",
		"path='../a'":                            "inside the plan's folder",
		"path='a['":                              "inside the plan's folder",
		"path='a'\nfields=['x']\nheadings=['y']": "cannot have both",
		"path='a'\nheadings=['#']":               "needs a name",
		"path='a'\n[section]\nheading='x'":       "needs item or list",
		"path='a'\n[steps]\nmin=3\nmax=2":        "from 3 to 2",
	} {
		var spec Spec
		if _, err := toml.Decode(source, &spec); err != nil {
			t.Fatal(err)
		}
		if err := spec.Validate(); (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q: got %v, want %q", source, err, want)
		}
		if described := strings.Join(spec.Describe(), "\n"); want == "" &&
			strings.Count(described, "x1")+strings.Count(described, "x2")+strings.Count(described, "x3") != 3 {
			t.Errorf("a rule is not described:\n%s", described)
		}
	}
}

func TestFor(t *testing.T) {
	specs := []Spec{{Path: "spec/a.md"}, {Path: "spec/*.md"}}
	for name, want := range map[string]string{"./spec/a.md": "spec/a.md", "spec/b.md": "spec/*.md", "c.md": "c.md"} {
		if got := For(specs, name).Path; got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}
