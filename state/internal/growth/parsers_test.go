//go:build unix

package growth

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/notch/notch/ndjson"
	"github.com/notch/notch/state/internal/board"
	"github.com/notch/notch/state/internal/check"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/deliverable"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/journal"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/plan/lint"
	"github.com/notch/notch/state/internal/plan/schedule"
	"github.com/notch/notch/state/internal/rubric"
	"github.com/notch/notch/state/internal/scaffold"
	"github.com/notch/notch/state/internal/search"
	"github.com/notch/notch/state/internal/statemerge"
	"github.com/notch/notch/state/internal/submission"
)

// A reader does with a text all that a command would. A refusal is as good as a result, if it is as quick.
type reader func(testing.TB, string)

const task = "- [ ] 1. A\n"

var parsers = []struct {
	name   string
	read   reader
	shapes map[string]string
}{
	{"plan", readPlan, map[string]string{
		"chain":         "«- [ ] §. A\n  - DependsOn: ¶\n»",
		"cycle":         "- [ ] 0. A\n  - DependsOn: «§, »\n«- [ ] §. A\n  - DependsOn: ¶\n»",
		"ranges":        "«- [ ] §. A\n  - DependsOn: 1-3\n»",
		"unknown":       "«- [ ] T§. A\n  - DependsOn: U§\n»",
		"duplicates":    "«" + task + "»",
		"no IDs":        "«- [ ] A\n»",
		"children":      task + "«  - [x] 1.§ B\n»",
		"long ID":       "- [ ] 1«.1» A\n",
		"phases":        "«## Phase §\n- [ ] §. A\n  - PhaseReview: true\n»",
		"headings":      "«### Task §: A\n**Status:** done\n- [ ] step\n»",
		"steps":         "### Task 1: A\n«- [ ] **Step §: x**\nRun: ´a§´\nExpected: b\n»",
		"one file":      "«- [ ] §. [P] A\n  - File: a.go\n»",
		"files":         task + "  - Files: «´a§.go´, »\n",
		"file lines":    task + "«  - File: a§.go\n»",
		"brackets":      task + "  - Files: «(»a«[»\n",
		"verifies":      task + "«  - Verify: ´a§´\n»",
		"prompt":        task + "  - _Prompt: «Role: a | »_\n«    more\n»",
		"comments":      "- [ ] 1. A« <!-- BLOCKED: a -->»\n",
		"open comments": "- [ ] 1. A« <!--»\n«<!--\n»",
		"fences":        task + "«´´´a\n~~~\n»",
		"backticks":     "- [ ] 1. A «´ ´´ »_Files: a_\n",
		"emphasis":      "- [ ] 1. «**_»A« _a: »\n",
		"tags":          "- [ ] 1. «[P] »A\n",
		"keys":          "- [ ] 1. A« _Files: a§_»\n",
		"verify list":   task + "  - Verify:\n«    - ´a §´\n    - npm test §\n»",
		"verify spans":  task + "  - Verify: ´cd a´«, ´b §´»« && ´c´»\n",
		"verify nest":   task + "  - Verify:\n«    - Verify: ´a§´\n      - b\n»",
		"run list":      "### Task 1: A\nRun:\n«- ´a §´\n  - Expected: b\n»",
		"verify wraps":  task + "  - Verify: make \\\n«    a \\\n»",
		"verify runs":   task + "  - Verify:\n«    - Run: ´a §´\n»",
		"quotes":        "«> »" + task, "blank": task + "«\n»",
		"front matter": "---\n«a: b\n»",
		"graph":        "«- [ ] §. A\n»\n´´´\n{\"waves\": [«[§],»[]]}\n´´´\n",
		"two waves":    "«- [ ] A§. A\n- [ ] B§. B\n»\n´´´\n{\"waves\": [[«\"A§\",»0],[«\"B§\",»0]]}\n´´´\n",
	}},
	{"ndjson", readLines,
		map[string]string{"lines": "«{}\r\n»", "one line": "«                »{}", "blank": "«\r\n»"}},
	{"journal", readJournal, map[string]string{
		"blocks":  started + `«{"type":"blocked","stage":"implement","status":"blocked"}` + "\n»",
		"reopens": started + `«{"type":"reopened","stage":"implement","status":"in_progress"}` + "\n»",
		"waivers": started +
			`«{"type":"waived","gate":"lint","reason":"a","stage":"implement","status":"in_progress"}` + "\n»",
		"failures": started + `«{"type":"checked","code":{"tree":"§","files":1},` +
			`"checks":[{"name":"lint","command":"a"},{"name":"test","command":"b","exit":1}],` +
			`"stage":"implement","status":"in_progress"}` + "\n»",
		"checks": started + `{"type":"checked","code":{"tree":"1","files":1},` +
			`"checks":[«{"name":"task","command":"§"},»{"name":"test"}],"stage":"land","status":"in_progress"}`,
	}},
	{"output", readOutput, map[string]string{
		"go":       "«=== RUN   T§\n--- FAIL: T§ (0.00s)\n»FAIL\nFAIL\ta\t0.1s\n",
		"go JSON":  `«{"Action":"fail","Package":"a§","Test":"T/§"}` + "\n»",
		"pnpm":     "«a§ test$ jest\na§ test: x\n»",
		"progress": "«0123456789\r»",
		"escapes":  "«\x1b[1;2;3»",
		"pytest":   "«=== test session starts ===\n»",
		"TAP":      "TAP version 13\n«# Subtest: §\nnot ok § - a§\n»",
		"missing":  "«bash: line 1: a§: command not found\n»",
	}},
	{"rubric", func(_ testing.TB, text string) { _, _ = rubric.Parse(text) }, map[string]string{
		"items":    "«A§ (max 5): b\n»",
		"brackets": "A «(ma»",
		"criteria": "A (max 5): b\n«  c\n»",
		"YAML":     "items:\n«- {id: a§, max: 5}\n»",
		"nesting":  "items: [{id: a, max: 5, criteria: «[a, »b«]»}]",
		"aliases":  "name: &a «xxxxxxxxxx»\nitems: [{id: a, max: 5, criteria: [«*a, »]}]",
	}},
	{"log", readLog, map[string]string{
		"files":        "## Files\n«- a§.go (new)\n»",
		"one line":     "Files: «a§.go, »",
		"names":        "«findUser§ »",
		"Han":          "«認証§»",
		"headings":     "«# Task §\n»",
		"front matter": "---\n«--\n»",
		"one word":     "«a/b.c_d-»",
	}},
	{"board", readBoard, map[string]string{
		"records":  `«{"type":"research","data":{"dimension":"§"}}` + "\n»",
		"one line": `«{"a":§}»`,
		"nesting":  `«{"data":»1«}»`,
		"files":    `{"files":[«"a§.go",»""]}`,
		"damage":   "«{\n»",
	}},
	{"table", readTable, map[string]string{
		"chain":        "id,title,deps,wave\n0,A,,1\n«§,A,¶,§0\n»",
		"bad IDs":      "id,title\n«a b§,A\n»",
		"columns":      "id,title«,c§»\n1,A«,v»\n",
		"same column":  "id,title«,c»\n1,A«,v»\n",
		"dependencies": "id,title,deps\n«§,A,\n»0,A,«§;»\n",
		"quotes":       "id,title\n1,\"«a\n»",
		"dots":         "id,title\n1«.1»,A\n",
		"failed":       "id,title,status\n«§,A,failed\n»",
		"long header":  "id,title,«name»\n«§,A,v\n»",
	}},
	{"hand-in", readHandIn, map[string]string{
		"findings":  `{"findings":[«{"category":"B:design","issue":"a§"},»{}]}`,
		"keys":      `{"findings":[]«,"k§":1»}`,
		"nesting":   `{"findings":«[»«]»}`,
		"artifacts": `{"artifacts":{"functions":[«{"name":"a§"},»{"name":"b"}]}}`,
		"format":    `{"artifacts":{"apiEndpoints":{"requestFormat":«[»«]»}}}`,
	}},
	{"document", readDocument, map[string]string{"headings": "«## Epic §\n»", "fences": "«´´´\n»",
		"words":        "# «Epic »",
		"front matter": "---\n«a\n»",
		"rules":        "«a\n---\n»"}},
	{"steps", readSteps, map[string]string{
		"chain":   `{"tasks":[«{"id":"¶","deps":["§"]},»"z"]}`,
		"cycles":  `{"tasks":[«{"id":"¶","deps":["§","0"]},»"z"]}`,
		"keys":    `{"tasks":["a"]«,"k§":1»}`,
		"nesting": `{"tasks":[{"id":"a","convergence":«{"criteria":»"b"«}»}]}`,
	}},
	{"merge", readMerge, map[string]string{"ticks": "«- [ ] §. A§\n»", "records": "«{\"a\":§}\n»"}},
	{"notch.toml", func(_ testing.TB, text string) { _, _ = config.SetTest([]byte(text), "a") }, map[string]string{
		"plans":        "«[plan.a§]\nworkflow = \"quick\"\n»",
		"unknown keys": "«a§ = 1\n»",
		"comments":     "«# [checks]\n»",
		"patterns":     "plans = [«\"a§/tasks.md\",»]",
	}},
	{"workflow", func(_ testing.TB, text string) { _, _, _ = workflow.Inspect([]byte(text)) }, map[string]string{
		"stages": definition + "«[[stage]]\nname = \"s§\"\ncommand = \"verify\"\nchecks = [\"test\"]\npass = \"s¶\"\n»",

		"tracks":       definition + "«[[track]]\nname = \"t§\"\ntask = \"a\"\n»",
		"unknown keys": "«a§ = 1\n»",
	}},
}

const (
	started = `{"type":"started","claim":{"definition":"","base":"0"},"stage":"implement","status":"in_progress"}` +
		"\n"
	definition = `format = 1
name = "a"
order = "document"
[[stage]]
name = "first"
command = "verify"
checks = ["test"]
pass = "s0"
[[stage]]
name = "s0"
command = "done"
stale = "first"
`
)

var location = plan.Locate("demo/tasks.md")

func builtin(name string) *workflow.Workflow {
	source, _ := workflow.Builtin(name)
	w, _ := workflow.Parse(source)
	return w
}

var quick, tdd, lifecycle = builtin("quick"), builtin("tdd"), builtin("lifecycle")

func file(name, text string) fs.FS { return fstest.MapFS{name: {Data: []byte(text)}} }

func readPlan(_ testing.TB, text string) {
	p, err := plan.Parse([]byte(text))
	if err != nil || len(p.Tasks) == 0 {
		return
	}
	for _, t := range p.Tasks {
		t.Prompt()
		t.Runs()
		t.Steps()
	}
	for _, order := range []schedule.DefaultOrder{schedule.InDocumentOrder, schedule.WholePhase} {
		s := schedule.New(p, order, nil)
		s.Ready()
		s.Waves()
	}
	id := p.Tasks[0].ID
	p.SetMarks(map[plan.ID]plan.Mark{id: plan.Done})
	lint.Check(p, lint.Codes())
	p.WithoutProgress()
	p.SetMark(id, plan.Done)
	p.Block(id, "why")
	p.AddAnswer(id, "why")
	p.WriteIDs()
	schedule.Dependants(p, id)
}

func readLines(_ testing.TB, text string) {
	for range ndjson.Lines(strings.NewReader(text)) { //nolint:revive // Reading them is the test.
	}
}

func readJournal(t testing.TB, text string) {
	var numbered []byte
	seq := 0
	for line := range strings.Lines(text) {
		seq++
		numbered = append(fmt.Appendf(numbered, `{"v":1,"task":"1","seq":%d,`, seq),
			strings.Replace(line[1:], `"definition":""`, `"definition":"`+string(quick.Digest)+`"`, 1)...)
	}
	r := journal.NewReader(location, func(string) ([]byte, error) { return numbered, nil })
	r.Know(quick)
	if _, err := r.Task("1"); err != nil {
		t.Fatal(err)
	}
}

func readOutput(t testing.TB, text string) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "output"), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := check.Run(t.Context(),
		check.Spec{Command: "cat output; exit 1", Dir: dir, Env: os.Environ(), Prints: "absent"}); err != nil {
		t.Fatal(err)
	}
}

func readLog(_ testing.TB, text string) {
	logs, _ := search.Read(file("a.md", text), []string{"."})
	search.Find(logs, []string{"a", "1"})
	search.Related(logs, []string{"a1.go", "**/*.go"}, "Wrap findUser1 in a1.go, 認証", 3)
}

func readBoard(_ testing.TB, text string) {
	b, _ := board.Read(strings.NewReader(text))
	for _, r := range b.Records {
		r.Searchable("")
		for range r.Facts() { //nolint:revive // Reading them is the test.
		}
	}
	b.Digest(board.Interest{Files: []string{"a1.go"}, Text: "research"})
}

func readTable(_ testing.TB, text string) {
	if table, err := scaffold.ReadTable([]byte(text)); err == nil {
		_, _ = table.Plan("demo", &scaffold.Template{})
	}
}

func readHandIn(_ testing.TB, text string) {
	_, _ = submission.Review(tdd.Stage("review").Rubric, []byte(text), submission.ReviewFlags{})
	if entry, err := submission.Log([]byte(text)); err == nil {
		entry.Artifacts.Markdown()
	}
}

func readDocument(_ testing.TB, text string) {
	deliverable.Check(file("a.md", text), "a.md", deliverable.For(lifecycle.Artifacts, "spec/epics.md"))
}

func readSteps(_ testing.TB, text string) {
	deliverable.Check(file("a.json", text), "a.json", deliverable.For(lifecycle.Artifacts, "plan/plan.json"))
}

// readMerge has one clone tick every task of the text, and add to every record of it.
func readMerge(t testing.TB, text string) {
	version := func(text string) statemerge.Side {
		return statemerge.Side{Read: func(string) ([]byte, error) { return []byte(text), nil },
			Changed: []string{location.Discoveries(), location.File}}
	}
	_, err := statemerge.Plan(location, statemerge.Inputs{
		Base: version(text).Read, Ours: version(text),
		Theirs:    version(strings.NewReplacer("[ ]", "[x]", "}", `,"b":1}`).Replace(text)),
		MergeText: func(_, _, theirs []byte) ([]byte, bool, error) { return theirs, true, nil },
	})
	if err != nil {
		t.Fatal(err)
	}
}
