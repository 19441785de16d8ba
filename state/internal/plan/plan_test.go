package plan_test

import (
	"errors"
	"fmt"
	"github.com/notch/notch/state/internal/plan"
	"slices"
	"strings"
	"testing"
)

// doc turns a fixture into a plan's text: ' stands for a backtick, and a
// leading newline is dropped.
func doc(fixture string) string {
	return strings.ReplaceAll(strings.TrimPrefix(fixture, "\n"), "'", "`")
}

func parse(t testing.TB, fixture string) *plan.Plan {
	t.Helper()
	p, err := plan.Parse([]byte(doc(fixture)))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got  %#v\nwant %#v", got, want)
	}
}

func ids(tasks []*plan.Task) string {
	var names []string
	for _, t := range tasks {
		names = append(names, string(t.ID))
	}
	return strings.Join(names, " ")
}

// sketch shows each task as ID, then [mark] unless pending, * if optional and <parent.
func sketch(p *plan.Plan) string {
	var tasks []string
	for _, t := range p.Tasks {
		s := string(t.ID)
		if t.Mark != plan.Pending {
			s += "[" + " -x~?"[t.Mark:t.Mark+1] + "]"
		}
		if t.Optional {
			s += "*"
		}
		if t.Parent != nil {
			s += "<" + string(t.Parent.ID)
		}
		tasks = append(tasks, s)
	}
	return strings.Join(tasks, " ")
}

func faults(p *plan.Plan) string {
	var found []string
	for _, d := range p.Diagnostics {
		found = append(found, fmt.Sprintf("%d:%s", d.Line, d.Code))
	}
	return strings.Join(found, " ")
}

func TestIDsAndTitles(t *testing.T) {
	for line, want := range map[string]string{
		"- [ ] 1. Bake":                        "1|Bake",
		"* [ ] 1.1 Bake":                       "1.1|Bake",
		"+ [ ] 1.1. Bake":                      "1.1|Bake",
		`- [ ] 1\. Bake`:                       "1|Bake",
		"- [ ] 1) Bake":                        "1|Bake",
		"- [ ] 1.Bake":                         "1|Bake",
		"- [ ] 1.焼く":                           "1|焼く",
		"-\u00a0[\u00a0]\u00a04.\u00a0Bake":    "4|Bake",
		"- [ ] **1.1.1** Bake":                 "1.1.1|Bake",
		"- [ ] **2. Bake** well":               "2|Bake well",
		"- [ ] 2. **Bake**":                    "2|Bake",
		"- [ ] 2. **Bake** or **fry**":         "2|**Bake** or **fry**",
		"- [ ] 3.6a Bake":                      "3.6a|Bake",
		"- [ ] 5A.1.1 Bake":                    "5A.1.1|Bake",
		"- [ ] T017b [P] [US1] Bake":           "T017b|[US1] Bake",
		"- [ ] **T001** — Bake":                "T001|Bake",
		"- [ ] [T001] Bake":                    "T001|Bake",
		"- [ ] T-001: Bake":                    "T-001|Bake",
		"- [ ] T031-MIN Bake":                  "T031-MIN|Bake",
		"- [ ] P3.0 Bake":                      "P3.0|Bake",
		"- [ ] INT.4. Bake":                    "INT.4|Bake",
		"- [ ] RESEARCH-001 Bake":              "RESEARCH-001|Bake",
		"- [ ] Task 7: Bake":                   "7|Bake",
		"- [ ] 1. Bake <!-- BLOCKED: oven -->": "1|Bake",
		"- [ ] 1. Bake _Requirements: 2_":      "1|Bake",
		"#### [x] 1.1 Bake":                    "1.1|Bake",
		"### Task 3: Bake":                     "3|Bake",
		"## **Task 2.1 - Bake**":               "2.1|Bake",
		"## 🔥 Task B: Bake":                    "B|Bake",
	} {
		t.Run(line, func(t *testing.T) {
			p := parse(t, line)
			if len(p.Tasks) != 1 || p.Positional {
				t.Fatalf("tasks %q, positional %v", sketch(p), p.Positional)
			}
			equal(t, string(p.Tasks[0].ID)+"|"+p.Tasks[0].Title, want)
		})
	}
}

func TestProseIsNoID(t *testing.T) {
	for _, text := range []string{
		"18 tests passing", "100% covered", "2FA works", "S3 bucket exists", "UTF-8 is kept", "3-way merge",
		"v1.2 ships", "2025-01-31 release", "1.5x faster", "T001-T004 are done", "1.1-1.3 reviewed", "Step 2: stir",
		"E2E passes", "1/2 done", "1..2 x", "T1.lock x", "Task list is shown", strings.Repeat("1.", 40) + " long",
	} {
		t.Run(text, func(t *testing.T) {
			p := parse(t, "- [ ] 1. A\n  - [ ] "+text+"\n- [ ] 2. B\n- [x] "+text)
			equal(t, sketch(p), "1 2")
			equal(t, len(p.Tasks[0].Boxes)+len(p.Loose), 2)
		})
	}
}

func TestOutline(t *testing.T) {
	for _, c := range []struct{ name, text, tasks, faults string }{
		{"marks", "- [x] 1. A\n- [X] 2. B\n- [-] 3. C\n- [~] 4. D\n- [] 5. E", "1[x] 2[x] 3[-] 4[~] 5", ""},
		{"unknown marks", "- [x] 1. A\n- [?] 2. B\n- [N/A] 3. C", "1[x] 2[?] 3[?]", "2:unknown_mark 3:unknown_mark"},
		{"tags and links", "- [ ] 1. A\n- [P] T002 is parallel\n- [x](http://x) 2. B\n- [Story] means", "1", ""},
		{"optional", "- [ ]* 1. A\n  - [ ] 1.1 B\n- [ ]\\* 2. C\n- [ ] 3.1* D\n- [ ]**4.** E",
			"1* 1.1*<1 2* 3.1* 4", ""},
		{"parents by ID", "- [ ] 2. A\n- [ ] 2.1 B\n- [ ] 2.1.1 C\n- [ ] 21. D", "2 2.1<2 2.1.1<2.1 21", ""},
		{"parents by indent", "- [ ] T1 A\n\t- [ ] T2 B\n - [ ] T3 C", "T1 T2<T1 T3", ""},
		{"bare numbers", "- [ ] 1 A\n  - [x] 18 tests pass\n- [ ] 2 B\n- [ ] 5 C", "1 2 5", ""},
		{"bare parents", "- [ ] 1 A\n- [ ] 1.1 B\n- [ ] 2 C\n- [x] 18 tests pass", "1 1.1<1 2", ""},
		{"short codes", "- [ ] A1 one\n- [ ] A2 two", "A1 A2", ""},
		{"numbered steps", "- [ ] 1. A\n  - [ ] 1. x\n  - [ ] 2. y\n- [ ] 2. B", "1 2", ""},
		{"closing checklist", "- [x] T001 A\n\n## Sign-off\n- [x] T001: seen", "T001[x]", ""},
		{"duplicate", "- [ ] 1. A\n- [ ] 1. B", "1 1", "2:duplicate_id"},
		{"loose", "- [x] 1. A\n\n- [x] a\n- [ ] b\n- [ ] c", "1[x]", "4:loose_checkbox"},
		{"open child", "- [x] 1. A\n  - [ ] 1.1 B\n  - [ ]* 1.2 C", "1[x] 1.1<1 1.2*<1", "2:open_child"},
		{"no IDs", "## 1. Part\n- [x] A\n  - [ ] note\n- [ ] 2 workers\n- [ ] 3 retries", "1[x] 2 3", "2:no_ids"},
		{"no tasks", "# Ideas\n\n- one", "", "1:no_tasks"},
		{"empty", "", "", "1:no_tasks"},
		{"conflict", "<<<<<<< ours\n- [x] 1. A\n=======\n>>>>>>> theirs", "1[x]", "1:conflict_markers"},

		{"heading steps",
			"### Task 1: A\n- [x] **Step 1: x**\n### Task 2: B\n- [x] x\n- [ ] y\n### Task 3: C", "1[x] 2 3", ""},
		{"heading numbered steps", "## Task 1: A\n- [x] 1. x\n## Task 2: B\n- [ ] 1. x", "1[x] 2", ""},
		{"heading over IDs", "## Task 1: A\n- [ ] 1.1 x\n## Task 2: B\n- [ ] 2.1 x", "1.1 2.1", ""},
		{"heading and checklist", "## Task 1: A\n- [ ] x\n- [ ] y\n## Met\n- [x] FR-001 z", "1", ""},
		{"heading children", "## Task 1: A\n### Task 1.1: B\n## Task 1 notes\n## Task List", "1 1.1<1", ""},
		{"status",
			"## Task 1: A\n**Status:** in progress\n## Task 2: B\ntext\n\n**Status**: ✅ Complete", "1[-] 2[x]", ""},
		{"status beats steps", "## Task 1: A\n- [x] x\n\n**Status:** [ ] Pending", "1", ""},
		{"unknown status", "## Task 1: A\n**Status:** someday", "1[?]", "2:unknown_mark"},
		{"document status", "## Task 1: A\ntext\n- status: done\n\n---\n**Status:** Complete", "1", ""},

		{"fence", "- [ ] 1. A\n'''\n- [ ] 2. B\n'''\n~~~\n'''\n- [ ] 3. C\n~~~\n- [ ] 4. D", "1 4", ""},
		{"longer fence", "''''md\n'''\n- [ ] 1. A\n''''\n- [ ] 2. B", "2", ""},
		{"nested fence", "## Task 1: A\n'''md\n'''sh\nx\n'''\n## Task 2: no\n'''\n## Task 3: C", "1 3", ""},
		{"inline code", "- [ ] 1. A\n  '''x''' and '<!--'\n- [ ] 2. B -->", "1 2", ""},
		{"unclosed fence", "- [ ] 1. A\n'''go\n- [ ] 5. B", "1 5", "2:unclosed_fence"},
		{"unclosed before another",
			"## Task 1: A\n'''go\nx\n## Task 2: B\n'''\n## Task 9: no\n'''\n## Task 3: C", "1 2 3", "2:unclosed_fence"},
		{"comment", "<!--\n- [ ] 1. A <!-- BLOCKED: x -->\n\n- [ ] 2. B\n-->\n- [ ] 3. C", "3", ""},
		{"unclosed comment", "<!-- old\n- [ ] 1. A\n- [ ] 2. B <!-- BLOCKED: x -->", "1 2", "1:unclosed_comment"},
		{"front matter", "---\nname: x\n# Task 1: no\n---\n- [ ] 2. B", "2", ""},
		{"rule is no front matter", "---\nNote: x\n- [ ] 1. A\n---", "1", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := parse(t, c.text)
			equal(t, sketch(p), c.tasks)
			equal(t, faults(p), c.faults)
		})
	}
}

func TestPhases(t *testing.T) {
	for heading, want := range map[string]string{
		"## Phase 2: Dough": "2", "#### Phase 3.1 (core)": "3.1", "## **Phase A** — x": "A", "# Fase II": "II",
		"## フェーズ1: 準備": "1", "## 阶段 4: 设置": "4", "## 第一阶段": "一", "## 🥖 Phase 5": "5", "## 3. Crust": "3",
		"## Final Phase: Polish": "Final", "### Phase Dependencies": "0", "### 3. Crust": "0", "## 3.1 Crust": "0",
		"## Phased rollout": "0", "## Example: Phase 2": "0", "## 2 ways": "0",
	} {
		t.Run(heading, func(t *testing.T) {
			equal(t, parse(t, "## Phase 0\n- [ ] 1. A\n"+heading+"\n- [ ] 2. B").Task("2").Phase, want)
		})
	}
}

func TestBlockedComment(t *testing.T) {
	p := parse(t, `
- [ ] 1. A <!-- BLOCKED: no oven -->
- [-] 2. B <!--blocked--> still
- [x] 3. C <!-- BLOCKED: stale -->
- [~] 4. D
- [ ] 5. Explain '<!-- BLOCKED: why -->'`)
	var got []string
	for _, task := range p.Tasks {
		got = append(got, fmt.Sprint(task.Blocked, ":", task.BlockedReason))
	}
	equal(t, strings.Join(got, ","), "true:no oven,true:,false:,true:,false:")
}

func TestText(t *testing.T) {
	p := parse(t,
		"# Bread\r\n- [ ] 1. A\r\n  - first\r\n\r\n  - [ ] 1.1 B\r\n    - inner\r\n  - last\r\n\r\nAside\r\n- [ ] 2. C")
	equal(t, p.Title, "Bread")
	equal(t, p.Text(p.Task("1")), "- [ ] 1. A\n  - first\n\n  - last\n")
	equal(t, p.Text(p.Task("1.1")), "  - [ ] 1.1 B\n    - inner\n")
	p = parse(t, "## Task 1: A\n\ntext\n### Detail\nmore\n\n---\n\n## Notes\nother")
	equal(t, p.Text(p.Task("1")), "## Task 1: A\n\ntext\n### Detail\nmore\n")
}

func TestComplete(t *testing.T) {
	for text, want := range map[string]bool{
		"":                                false,
		"- [x] 1. A\n- [ ]* 2. B":         true,
		"- [x] 1. A\n  - [ ] criterion":   true,
		"- [x] 1. A\n- [ ] loose":         false,
		"- [ ] 1. A\n  - [x] 1.1 B":       false,
		"- [x] 1. A\n  - [ ] 1.1 B":       false,
		"- [x] 1. A\n- [?] 2. Not really": false,
	} {
		t.Run(text, func(t *testing.T) { equal(t, parse(t, text).Complete(), want) })
	}
}

func TestFind(t *testing.T) {
	p := parse(t, "- [ ] 1.2 A\n- [ ] 3. B\n- [ ] T001 C\n- [ ] 1.10 D")
	for typed, want := range map[string]string{"1.2.": "1.2", "Task 3": "3", "#3": "3", "t001": "T001", "T-1": "T001"} {
		equal(t, ids([]*plan.Task{p.Find(typed)}), want)
	}
	for _, typed := range []string{"", "1.1", "1", "task"} {
		equal(t, p.Find(typed), nil)
	}
	equal(t, p.Nearest("T002").ID, "T001")
	equal(t, p.Nearest("1.11").ID, "1.10")
	equal(t, parse(t, "").Nearest("1"), nil)
}

func TestSubjectsSurviveMoves(t *testing.T) {
	const text = "- [ ] 1. A\n  - DependsOn: 2, 9\n- [ ] 2. B\n  - DependsOn: 1\n- [ ] 2. C\n<<<<<<< ours\n"
	subjects := func(text string) (all []string) {
		for _, d := range parse(t, text).Errors() {
			all = append(all, string(d.Code)+" "+d.Subject)
		}
		return all
	}
	before, after := subjects(text), subjects("# Title\n\n"+text)
	if len(before) != 4 || !slices.Equal(before, after) {
		t.Errorf("before %q, after %q", before, after)
	}
}

func TestUnreadable(t *testing.T) {
	for name, c := range map[string]struct {
		src  []byte
		line int
	}{
		"too large":      {make([]byte, plan.MaxBytes+1), 0},
		"too many tasks": {generated(plan.MaxTasks+1, 1), 2 + 3*plan.MaxTasks},
		"binary":         {[]byte("- [ ] 1. A\n\x00"), 2},
		"half UTF-16":    {[]byte("\xFF\xFE-\x00 "), 0},
	} {
		t.Run(name, func(t *testing.T) {
			var unread *plan.ReadError
			if _, err := plan.Parse(c.src); !errors.As(err, &unread) || unread.Fix == "" {
				t.Fatalf("got %v", err)
			}
			equal(t, unread.Line, c.line)
		})
	}
}
