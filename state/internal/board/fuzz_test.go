package board

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"
)

// Every line is a record or is reported; a record is JSON by the standard library's reading, and safe to print;
// and a note that is added to any board is read back as it was given.
func FuzzBoard(f *testing.F) {
	f.Add(`{"ts":"2026-01-02T03:04:05Z","worker":"a","type":"research",`+
		`"data":{"dimension":"d","files":["a.go:3"]}}`+
		`{"type":"research","dimension":"d"}`+"\r\n[1]\n{", `{"dimension": "d"}`)
	f.Add("\ufeff{\"timestamp\":1767225600,\"data\":[[[[[{\"a\":\"\\u001b\\n\"}]]]]]}", "{\n\"a\": \"<b>\"}")
	f.Fuzz(func(t *testing.T, text, data string) {
		b, err := Read(strings.NewReader(text))
		if err != nil {
			return
		}
		seen, standing := map[int]bool{}, map[string]bool{}
		for _, damage := range b.Damage {
			seen[damage.Line] = true
		}
		for _, r := range b.Records {
			seen[r.Line] = true
			said := r.String()
			if !json.Valid([]byte(r.JSON())) || !utf8.ValidString(said) ||
				strings.ContainsFunc(said, unicode.IsControl) {
				t.Fatalf("%q is a record, and reads %q", r.JSON(), said)
			}
			if id := r.Identity(); id != "" && !r.Replaced {
				if standing[id] {
					t.Fatalf("two records stand for %q", id)
				}
				standing[id] = true
			}
			r.Time()
			for range r.Facts() { //nolint:revive // Reading them is the test.
			}
		}
		for i, line := range strings.Split(text, "\n") {
			if strings.Contains(line, "{") && !seen[i+1] {
				t.Fatalf("line %d is dropped in silence", i+1)
			}
		}
		if lines, _ := b.Digest(Interest{Text: data}); len(strings.Join(lines, "\n")) > budget {
			t.Fatal("the digest is over its budget")
		}

		note, err := Entry{Worker: "w", Type: Research, Data: json.RawMessage(data)}.Record(time.Unix(0, 0))
		if err != nil {
			return
		}
		after, err := Read(strings.NewReader(text + "\n" + note.JSON() + "\n"))
		if err != nil || len(after.Records) != len(b.Records)+1 || len(after.Damage) != len(b.Damage) {
			t.Fatalf("with %q added: %+v, %v", note.JSON(), after, err)
		}
		var given bytes.Buffer
		last := after.Records[len(b.Records)]
		if last.Replaced || last.Worker != "w" ||
			json.Compact(&given, []byte(data)) == nil && last.data != given.String() {
			t.Fatalf("%q is read back as %+v", data, last)
		}
	})
}
