package check

import (
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

// A result does not depend on how a pipe splits the output, and no line or name that is kept can steer a terminal.
func FuzzOutput(f *testing.F) {
	samples, _ := filepath.Glob("../results/testdata/console/*/*.txt")
	if len(samples) == 0 {
		f.Fatal("no samples")
	}
	for i, name := range samples {
		f.Add(readFile(f, name), uint8(i))
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text string, size uint8) {
		read := func(size int) Result {
			out, _ := newOutput(Spec{Dir: dir})
			for piece := range slices.Chunk([]byte(text), size) {
				_, _ = out.Write(piece)
			}
			var result Result
			out.describe(&result, nil)
			return result
		}
		got, want := read(int(size)+1), read(len(text)+1)
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("in pieces %+v, whole %+v", got, want)
		}
		shown := got.Tail
		for _, test := range got.Run.Tests {
			shown += test.String()
		}
		steers := func(r rune) bool { return r != '\t' && r != '\n' && unicode.IsControl(r) }
		if !utf8.ValidString(shown) || strings.ContainsFunc(shown, steers) {
			t.Fatalf("%q is shown", shown)
		}
	})
}
