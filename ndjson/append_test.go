package ndjson

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func write(t rapid.TB, path, content string) {
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
}

func read(t rapid.TB, path string) string {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestAppendAfterEachKindOfTail(t *testing.T) {
	full := record(MaxRecord)
	tooLong := strings.Repeat("x", 2*MaxRecord)
	for name, c := range map[string]struct{ before, kept, dropped string }{
		"empty":                 {"", "", ""},
		"ended":                 {"{}\n", "{}\n", "{}\n"},
		"ended, not JSON":       {"oops\n", "oops\n", "oops\n"},
		"valid":                 {"{}\n[]", "{}\n[]\n", "{}\n[]\n"},
		"valid, with BOM, CR":   {bom + "{}\r", bom + "{}\r\n", bom + "{}\r\n"},
		"valid, at the limit":   {"{}\n" + full, "{}\n" + full + "\n", "{}\n" + full + "\n"},
		"torn":                  {"{}\n{\"a", "{}\n{\"a\n", "{}\n"},
		"torn, the only line":   {"{", "{\n", ""},
		"torn, at the limit":    {"{}\n" + full[1:], "{}\n" + full[1:] + "\n", "{}\n"},
		"zeros after a crash":   {"{}\n\x00\x00", "{}\n\x00\x00\n", "{}\n"},
		"too long to be a tear": {tooLong, tooLong + "\n", tooLong + "\n"},
	} {
		for tail, want := range map[Tail]string{KeepTail: c.kept, DropTornTail: c.dropped} {
			path := filepath.Join(t.TempDir(), "file")
			write(t, path, c.before)
			if err := Append(path, tail, []byte("1"), []byte("2")); err != nil {
				t.Fatal(err)
			}
			if got := read(t, path); got != want+"1\n2\n" {
				t.Errorf("%s, tail %d: got %.40q", name, tail, got)
			}
		}
	}
}

func TestOneBadRecordStopsAll(t *testing.T) {
	dir := t.TempDir()
	existing, absent := filepath.Join(dir, "existing"), filepath.Join(dir, "absent")
	write(t, existing, "{}\n{")
	for _, bad := range []string{"", "{", "{} {}", "{\n}", "{}\n", "{\r}", "\"\xff\"", record(MaxRecord + 1)} {
		for _, path := range []string{existing, absent} {
			err := Append(path, DropTornTail, []byte("{}"), []byte(bad))
			if err == nil || errors.Is(err, ErrTooLarge) != (len(bad) > MaxRecord) {
				t.Errorf("%.20q: got %v", bad, err)
			}
		}
	}
	if _, err := os.Stat(absent); err == nil || read(t, existing) != "{}\n{" {
		t.Error("a refused append changed a file")
	}
}

func TestAppendCreatesTheFileButNoFolder(t *testing.T) {
	dir := t.TempDir()
	if err := Append(filepath.Join(dir, "folder", "file"), KeepTail, []byte("{}")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
	path := filepath.Join(dir, "file")
	full := record(MaxRecord)
	if err := Append(path, KeepTail, []byte(full)); err != nil || read(t, path) != full+"\n" {
		t.Errorf("the largest record was not written: %v", err)
	}
}

func TestAWriterKilledAtAnyByteLosesOnlyItsLastRecord(t *testing.T) {
	path := filepath.Join(t.TempDir(), "journal")
	rapid.Check(t, func(t *rapid.T) {
		var written string
		for _, text := range rapid.SliceOfN(rapid.String(), 1, 5).Draw(t, "texts") {
			line, _ := json.Marshal([]string{text})
			written += string(line) + "\n"
		}
		cut := rapid.IntRange(0, len(written)-1).Draw(t, "cut")
		write(t, path, written[:cut])
		if err := Append(path, DropTornTail, []byte("{}")); err != nil {
			t.Fatal(err)
		}
		want := written[:strings.LastIndex(written[:cut+1], "\n")+1] + "{}\n"
		if got := read(t, path); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}
