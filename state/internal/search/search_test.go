package search

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"unicode/utf8"

	"pgregory.net/rapid"
)

// standard returns a log in notch's layout.
func standard(task, summary string, files ...string) string {
	return fmt.Sprintf("# Implementation Log: Task %s\n\n**Summary:** %s\n\n**Log ID:** 0a1b\n\n---\n\n"+
		"## Statistics\n\n- **Files Changed:** 9\n\n"+
		"## Verification\n\n- **Check test:** `cargo nextest run_all` passed\n\n## Files Modified\n"+
		"_No files modified_\n\n## Files Created\n- %s\n\n"+
		"## Artifacts\n\n### Functions\n\n#### Unnamed\n- **Signature:** x\n", task, summary,
		strings.Join(files, "\n- "))
}

func TestLayouts(t *testing.T) {
	for _, c := range []struct {
		name, text, task, summary string
		files                     []string
	}{
		{"a.md", standard("T-1", `Return Vec\<T>`, "Makefile", "docs/read me.md", "`a*b.go`"), "T-1",
			"Return Vec<T>", []string{"Makefile", "docs/read me.md", "a*b.go"}},
		{
			"a.md", "\ufeff# Task 2.3: login\r\nDate: today\r\n## Summary\r\n\r\nAdded login.\r\n" +
				"## Changed files\r\n### New\r\n* `./a.go:3` - the handler\r\n* b\\c.go (tests)\r\n## Next\r\n" +
				"- d.go\r\n",
			"2.3", "Added login.", []string{"a.go", "b/c.go"},
		},
		{"task-4-1-2026-01-02.txt", "Did it.\nFiles: a.go, b.go\nCreated:\n- c.go\n\nLater:\n- d.go",
			"4.1", "Did it.", []string{"a.go", "b.go", "c.go"}},
		{"task_5_0a1b.MD", "---\nby: me\n---\n# Notes\n```\n# code\n```\nProse.\n## Files\n| File | Why |\n" +
			"|---|---|\n| a.go | new |", "5", "Prose.", []string{"a.go"}},
		{"a.md", "**概要**：認証を追加\n## 変更ファイル\n- a.go（新規）", "", "認証を追加", []string{"a.go"}},
		{"a.txt", "\xff\xfeH\x00i\x00\r\x00\n\x00", "", "Hi", nil},
		{"a.txt", "a\x1bb\xff", "", "a b\ufffd", nil},
		{"tasks.md", "", "", "", nil},
	} {
		logs, err := Read(fstest.MapFS{"logs/" + c.name: {Data: []byte(c.text)}}, []string{"logs"})
		if err != nil || len(logs) != 1 {
			t.Fatalf("%q: %d logs, %v", c.text, len(logs), err)
		}
		if got := logs[0]; got.Task != c.task || got.Summary != c.summary || !slices.Equal(got.Files, c.files) {
			t.Errorf("%q\ngot task %q, summary %q, files %q", c.text, got.Task, got.Summary, got.Files)
		}
	}
}

func TestReadTakesEachLogOnceAndOnlyItsStart(t *testing.T) {
	logs, err := Read(fstest.MapFS{
		"logs/big.md":     {Data: []byte("early " + strings.Repeat("x", maxBytes) + " late")},
		"logs/old/b.txt":  {},
		"logs/image.png":  {},
		"elsewhere/c.txt": {},
	}, []string{"gone", "logs/", "logs"})
	if err != nil || len(logs) != 2 || logs[1].File != "logs/old/b.txt" {
		t.Fatalf("%d logs, %v", len(logs), err)
	}
	if len(Find(logs, []string{"early"})) != 1 || len(Find(logs, []string{"late"})) != 0 {
		t.Error("the big log was not read up to the limit")
	}
}

func sample() []Log {
	var logs []Log
	for i, text := range []string{
		standard("1", "Implement the cart service with tests for totals", "shop/cart.go", "shop/price_table.go"),
		standard("2", "Implement RateLimiter, a token bucket for bursts (C++ style)", "net/limit.go", "shop/routes.go"),
		standard("3", "Implement ÉCOLE 認証トークン with tests", "auth/token.go", "shop/routes.go"),
		standard("4", "Implement the cart page at /cart/items", "web/index.ts", "shop/routes.go"),
	} {
		logs = append(logs, parse(fmt.Sprint(i, ".md"), text))
	}
	return logs
}

func TestFind(t *testing.T) {
	for _, c := range []struct {
		words []string
		want  string
	}{
		{[]string{"CART"}, "1 4"},
		{[]string{"token"}, "2 3"},
		{[]string{"cart", "routes.go"}, "4"},
		{[]string{"token bucket"}, "2"},
		{[]string{"c++"}, "2"},
		{[]string{"école", "認証"}, "3"},
		{[]string{"c.rt"}, ""},
		{[]string{" "}, ""},
	} {
		var got []string
		for _, hit := range Find(sample(), c.words) {
			got = append(got, hit.Task)
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%q found %q, want %q", c.words, got, c.want)
		}
	}
}

func TestFindShowsEachWord(t *testing.T) {
	padding := strings.Repeat("İ", 500)
	hits := Find([]Log{parse("a.md", "one\none\none\none\n"+padding+"two"+padding)}, []string{"one", "two"})
	want := []Line{{1, "one"}, {2, "one"}, {5, "…" + strings.Repeat("İ", 40) + "two" + strings.Repeat("İ", 117) + "…"}}
	if len(hits) != 1 || !slices.Equal(hits[0].Lines, want) {
		t.Errorf("got %v", hits)
	}
}

func TestRelated(t *testing.T) {
	for _, c := range []struct {
		files      []string
		text, want string
	}{
		{[]string{"./auth/token.go"}, "", "3[auth/token.go][]"},
		{[]string{"net/"}, "", "2[net/limit.go][]"},
		{[]string{"**/*.ts"}, "", "4[web/index.ts][]"},
		{[]string{"shop/routes.go", "shop/cart.go"}, "", "1[shop/cart.go][] 2[shop/routes.go][]"},
		{[]string{"shop/routes.go"}, "Wrap RateLimiter", "2[shop/routes.go][RateLimiter] 3[shop/routes.go][]"},
		{nil, "Reuse shop/price_table.go.", "1[][shop/price_table.go]"},
		{[]string{"shop/"}, "Fill price_table.go", "1[shop/cart.go shop/price_table.go][] 2[shop/routes.go][]"},
		{nil, "Paginate /cart/items", "4[][/cart/items]"},
		{nil, "Refill the buckets with tokens after a burst", "2[][buckets burst tokens]"},
		{[]string{"net", "other/index.ts"}, "Empty the bucket in index.ts", ""},
		{nil, "Role: Developer | Task: Implement the service with tests | Success: " +
			"cargo nextest run_all, functions, signature", ""},
	} {
		var got []string
		for _, match := range Related(sample(), c.files, c.text, 2) {
			got = append(got, fmt.Sprintf("%s%v%v", match.Task, match.SharedFiles, match.SharedWords))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%q, %q\n got %s\nwant %s", c.files, c.text, got, c.want)
		}
	}
}

func TestAnyTextIsALog(t *testing.T) {
	pieces := []string{"\n", "# ", "- ", "**", "`", "```", "|", ":", "：", " ", ".", "/", "Files",
		"Summary", "task", "1", "aB", "認", "\xff", "\xfe"}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "pieces"), "")
		logs, err := Read(fstest.MapFS{"a.md": {Data: []byte(text)}}, []string{"."})
		if err != nil || !utf8.ValidString(logs[0].Summary) {
			t.Fatal(logs, err)
		}
		Related(logs, []string{text}, text, 1)
		Find(logs, strings.Fields(text))
	})
}
