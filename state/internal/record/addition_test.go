package record

import (
	"strings"
	"testing"
	"time"

	"github.com/notch/notch/state/internal/artifact"
)

func TestAddedSummariesAreReadBack(t *testing.T) {
	const first = "# Implementation Log: Task 1\n\n**Summary:** The title\n"
	for _, late := range []string{"Reads dates", "Takes a Vec<T> | *ptr, and `a\\b`", "See snake_case & [this]"} {
		log := Addition{Summary: late, Artifacts: &artifact.Set{}}.To([]byte(first), "worker", time.Time{})
		for _, saved := range []string{string(log), strings.ReplaceAll(string(log), "\n", "\r\n")} {
			if got := WithAdded("", []byte(saved)); got != late {
				t.Errorf("with no earlier summary: got %q, want %q", got, late)
			}
			if got, want := WithAdded("Add the parser.", []byte(saved)), "Add the parser. "+late; got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		}
	}
}
