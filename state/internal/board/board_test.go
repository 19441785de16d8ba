package board

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/notch/notch/ndjson"
)

func read(t *testing.T, lines ...string) *Board {
	t.Helper()
	b, err := Read(strings.NewReader(strings.Join(lines, "\n")))
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func TestTheLastRecordWithAKeyStands(t *testing.T) {
	finding := func(data string) string { return `{"type":"review_finding","data":{` + data + `}}` }
	for _, c := range []struct {
		first, second string
		replaced      bool
	}{
		{`{"type":"research","data":{"dimension":"a"}}`, `{"type":"research","dimension":"\u0061"}`, true},
		{`{"type":"research","data":{"dimension":"a"}}`, `{"type":"research","data":{"dimension":"b"}}`, false},
		{`{"type":"plan_task","data":{"task_id":"a"}}`, `{"type":"implementation","data":{"task_id":"a"}}`, false},
		{`{"type":"research","data":{}}`, `{"type":"research","data":{}}`, false},
		{`{"type":"research","data":{"dimension":null}}`, `{"type":"research","data":{"dimension":null}}`, false},
		{`{"type":"risk","data":{"a":1}}`, `{"type":"risk","data":{"a":1}}`, false},
		{finding(`"file":"a","line":3,"dimension":"x"`), finding(`"dimension":"x","line":"3","file":"a"`), true},
		{finding(`"file":"a","line":3,"dimension":"x"`), finding(`"file":"a","line":4,"dimension":"x"`), false},
		{finding(`"file":"a","line":3,"dimension":"x"`), finding(`"file":"a","line":3,"dimension":"y"`), false},
		{finding(`"dimension":"x"`), finding(`"dimension":"x"`), false},
	} {
		if got := read(t, c.first, c.second).Records; got[0].Replaced != c.replaced || got[1].Replaced {
			t.Errorf("%s then %s: replaced is %v, %v", c.first, c.second, got[0].Replaced, got[1].Replaced)
		}
	}
}

func TestDamageHidesNothing(t *testing.T) {
	deep := `{"a":` + strings.Repeat("[", 10001) + strings.Repeat("]", 10001) + "}"
	for _, c := range []struct {
		line, problem string
		records       int
	}{
		{"\ufeff {} \r", "", 1},
		{`{"a":1}{"b":2}`, "", 2},
		{"{\"a\":\"\xff\"}", "", 1},
		{`{"a":"` + strings.Repeat("x", 70000) + `"}`, "", 1},
		{`{"a":1}{"b"`, "not JSON", 1},
		{"<<<<<<< HEAD", "not JSON", 0},
		{deep, "not JSON", 0},
		{"null", "not a JSON object", 0},
		{"{\x00}\x00", "UTF-16", 0},
		{strings.Repeat("x", ndjson.MaxRecord+1), "1 MiB", 0},
	} {
		b := read(t, "{}", c.line, "{}")
		damaged := len(b.Damage) == 1 && b.Damage[0].Line == 2 && strings.Contains(b.Damage[0].Problem, c.problem)
		if len(b.Records) != c.records+2 || b.Records[c.records+1].Line != 3 || damaged != (c.problem != "") {
			t.Errorf("%.40q: %d records, damage %v", c.line, len(b.Records), b.Damage)
		}
	}
}

// Records are printed as they are, so one that only the quick check accepts would spoil a whole JSON reply.
func TestWhateverIsReadIsValidJSON(t *testing.T) {
	const sample = `{"type":"research","data":{"dimension":"a\n\u00e9","n":[-1.5e3,0,true,null]}}`
	const noise = "{}[]\",:\\u0-.e1 \t\x01\xff"
	random := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		line := []byte(sample)
		for range 1 + random.IntN(2) {
			line[random.IntN(len(line))] = noise[random.IntN(len(noise))]
		}
		b := read(t, string(line))
		if json.Valid(line) && len(b.Records) != 1 || len(b.Records)+len(b.Damage) == 0 {
			t.Fatalf("%q was lost", line)
		}
		for _, record := range b.Records {
			if !json.Valid([]byte(record.JSON())) || !utf8.ValidString(record.JSON()+record.String()) {
				t.Fatalf("%q was read as a record", line)
			}
		}
	}
}

func TestString(t *testing.T) {
	for line, want := range map[string]string{
		`{}`: "[no type]",
		`{"type":"a","worker":7,"vouched":true,"data":{"x":[1,{"y":"b\n\u001bc"}],"z":null},"more":1}`: "" +
			"[a] 7 (from notch): x=[1, {y=b c}]; z=null; more=1",
		`{"type":"a","data":"plain"}`: "[a]: plain",
	} {
		if got := read(t, line).Records[0].String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestNear(t *testing.T) {
	for typed, want := range map[Type]Type{
		"Research": Research, "test-results": TestResult, "review": ReviewFinding, "research": "", "risk": "", "": "",
	} {
		if got := typed.Near(); got != want {
			t.Errorf("%q: got %q, want %q", typed, got, want)
		}
	}
}

func TestTimes(t *testing.T) {
	want := time.Date(2026, 3, 8, 2, 0, 0, 0, time.UTC)
	local := want.Local().Format(time.DateTime)
	for _, text := range []string{
		"2026-03-08T10:00:00.0000000+08:00", "2026-03-08T10:00:00+0800", "2026-03-08T02:00Z", local, "1772935200",
		"1772935200000", "90m",
	} {
		first, last, err := ParseMoment(text, want.Add(90*time.Minute))
		if err != nil || !first.Equal(want) || !last.Equal(want) {
			t.Errorf("%s: got %v to %v, %v", text, first, last, err)
		}
	}
	if first, last, _ := ParseMoment("2026-01-08", want); last.Sub(first) != 24*time.Hour-1 {
		t.Errorf("a date runs from %v to %v", first, last)
	}
	if first, _, _ := ParseMoment("3d", want); !first.Equal(want.Add(-72 * time.Hour)) {
		t.Errorf("3d is %v", first)
	}
	for _, text := range []string{"3", "-1h", "08/03/2026", "d"} {
		if _, _, err := ParseMoment(text, want); err == nil {
			t.Errorf("%s was accepted", text)
		}
	}
}

func TestTheLimitIsOnTheWholeRecord(t *testing.T) {
	of := func(n int) (Record, error) {
		return Entry{Type: "a", Data: []byte("\ufeff{\r\n\"a\":\"" + strings.Repeat("<", n) + `"}`)}.Record(time.Now())
	}
	empty, _ := of(0)
	room := ndjson.MaxRecord - len(empty.JSON())
	if _, err := of(room); err != nil {
		t.Errorf("exactly 1 MiB: %v", err)
	}
	if _, err := of(room + 1); !errors.Is(err, ndjson.ErrTooLarge) {
		t.Errorf("a byte more: %v", err)
	}
}

func TestDigestPutsWhatBearsOnTheTaskFirst(t *testing.T) {
	lines := []string{
		`{"type":"research","worker":"A","data":{"dimension":"d","says":"stale"}}`,
		`{"type":"research","worker":"A","data":{"dimension":"d","says":"upstream"}}`,
		`{"type":"risk","data":{"file":"./store/user.go:12","says":"same file"}}`,
		`{"type":"risk","data":{"says":"findUser is slow"}}`,
	}
	for i := range 100 {
		lines = append(lines, fmt.Sprintf(`{"type":"other","data":{"n":%d,"pad":%q}}`, i, strings.Repeat("é", 300)))
	}
	interest := Interest{Tasks: []string{"a"}, Files: []string{"store/"}, Text: "Cache findUser"}
	got, omitted := read(t, lines...).Digest(interest)
	for i, want := range []string{"same file", "upstream", "findUser", "n=99", "n=98"} {
		if !strings.Contains(got[i], want) {
			t.Errorf("line %d is %q, want %q in it", i, got[i], want)
		}
	}
	text := strings.Join(got, "\n")
	if len(text) > budget || len(got)+omitted != 103 || !utf8.ValidString(text) ||
		slices.ContainsFunc(got, func(s string) bool { return len(s) > lineBudget }) {
		t.Errorf("%d bytes in %d lines, %d omitted", len(text), len(got), omitted)
	}
}
