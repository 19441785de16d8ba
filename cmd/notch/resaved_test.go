package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// A saving is a way in which an editor or a shell stores a text.
type saving struct {
	name     string
	edit     func(string) string
	encoding encoding.Encoding
}

func crlf(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }

var savings = []saving{
	{"clean", strings.Clone, encoding.Nop},
	{"notepad", func(text string) string { return crlf(strings.TrimRight(text, "\n")) }, unicode.UTF8BOM},
	{"padded", func(text string) string { return strings.Replace(text, "\n", "\r\n", 1) + "\n\n" }, encoding.Nop},
	{"utf16", crlf, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)},
	{"bare16", crlf, unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)},
	{"latin1", crlf, charmap.Windows1252},
}

// resaved runs a line of shell on each saving of a file, each time in $REPO as it was. Under the savings
// that are named it must speak of UTF-8, unless it prints what it does for the clean file; under the others it must print that.
func resaved(ts *testscript.TestScript, args []string) {
	file, named, want, line := ts.MkAbs(args[0]), strings.Split(args[1], ","), args[2], args[3]
	text, clean := ts.ReadFile(file), ""
	ts.Check(ts.Exec("sh", "-c", `rm -rf "$WORK/unsaved" && cp -Rp "$REPO" "$WORK/unsaved"`))
	for _, s := range savings {
		data, err := s.encoding.NewEncoder().String(s.edit(text))
		ts.Check(err)
		ts.Check(os.WriteFile(file, []byte(data), 0o666))
		err = ts.Exec("sh", "-c", fmt.Sprintf("exec 2>&1; %s", line))
		got := ts.ReadFile("stdout")
		switch {
		case s.name == "clean" && (err != nil || !strings.Contains(got, want)):
			ts.Fatalf("the clean file does not give %q", want)
		case s.name == "clean":
			clean = got
		case slices.Contains(named, s.name) && strings.Contains(got, "UTF-8"):
		case err != nil || got != clean:
			ts.Fatalf("saved as %s, it gives another result than\n%s", s.name, clean)
		}
		ts.Check(ts.Exec("sh", "-c", `cd "$WORK" && rm -rf "$REPO" && cp -Rp unsaved "$REPO"`))
	}
	ts.Check(os.WriteFile(file, []byte(text), 0o666))
}
