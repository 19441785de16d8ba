package search

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"unicode"
	"unicode/utf8"
)

func readOne(t *testing.T, text string) Log {
	t.Helper()
	logs, err := Read(fstest.MapFS{"a.md": {Data: []byte(text)}}, []string{"."})
	if err != nil || len(logs) != 1 {
		t.Fatalf("%d logs, %v", len(logs), err)
	}
	return logs[0]
}

// Any bytes are a log that is safe to print, reads the same from Windows, and is found by its own words and files.
func FuzzLog(f *testing.F) {
	f.Add(standard("1.2", `Return Vec\<T>`, "a.go", "`b c.md`"))
	f.Add("---\nby: me\n---\n# Task 2: x\nFiles: a.go, b.go\nCreated:\n- c.go (new)\n## Files\n| a/b | c |\n```\n" +
		"d.go\n```\n**概要**：認証トークン")
	f.Fuzz(func(t *testing.T, text string) {
		log := readOne(t, text)
		for _, shown := range append([]string{log.Task, log.Summary}, log.Files...) {
			if !utf8.ValidString(shown) || strings.ContainsFunc(shown, unicode.IsControl) {
				t.Fatalf("%q is not one line of text", shown)
			}
		}
		if utf8.RuneCountInString(log.Summary) > maxSummary+1 ||
			len(slices.Compact(slices.Sorted(slices.Values(log.Files)))) != len(log.Files) {
			t.Fatalf("summary %q, files %q", log.Summary, log.Files)
		}
		if utf8.ValidString(text) && !strings.ContainsAny(text, "\r\ufeff") {
			if saved := readOne(t, "\ufeff"+strings.ReplaceAll(text, "\n", "\r\n")); !reflect.DeepEqual(saved, log) {
				t.Fatalf("from Windows it is %+v, not %+v", saved, log)
			}
		}
		if words := strings.Fields(log.text); len(words) > 0 {
			if hits := Find([]Log{log}, words[:min(len(words), 5)]); len(hits) != 1 ||
				len(hits[0].Lines) == 0 || len(hits[0].Lines) > maxLines {
				t.Fatalf("its own words find %+v", hits)
			}
		}
		if related := Related([]Log{log}, log.Files, text, 1); len(log.Files) > 0 &&
			(len(related) != 1 || !slices.Equal(related[0].SharedFiles, log.Files)) {
			t.Fatalf("its own files, %q, relate it as %+v", log.Files, related)
		}
	})
}
