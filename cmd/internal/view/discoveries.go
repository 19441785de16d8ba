package view

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"strings"

	"github.com/notch/notch/cmd/internal/view/phrase"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/discovery"
)

// Discoveries shows the newest records, and the lines that hold none.
func Discoveries(t *Text, r *discovery.DiscoveriesResult) {
	const most = 40
	older := max(0, len(r.Discoveries)-most)
	if older > 0 {
		t.Line("… %s (--json has all; --type, --worker and --since choose)", phrase.Count(older, "older record"))
	}
	for _, record := range r.Discoveries[older:] {
		stamp := ""
		if at, known := record.Time(); known {
			stamp = at.UTC().Format("2006-01-02T15:04Z ")
		}
		t.Line("%d: %s%s%s", record.Line, stamp, replaced(record.Replaced), prose.Clip(record.String(), 300))
	}
	each(t, r.Diagnostics, 10, "damaged lines", func(line state.Diagnostic) {
		t.Line("%s:%d: skipped, since %s", line.File, line.Line, line.Message)
	})
	shown := fmt.Sprintf("%d of %s in %s", len(r.Discoveries), phrase.Count(r.Total, "record"), r.File)
	switch {
	case r.Total == 0:
		t.Line("%s has no records. `notch note` adds one.", r.File)
	case r.Replaced > 0:
		t.Line("%s; --all adds %d that later ones replaced.", shown, r.Replaced)
	default:
		t.Line("%s.", shown)
	}
}

func replaced(is bool) string {
	if is {
		return "(replaced) "
	}
	return ""
}

// DiscoveriesJSON writes what JSON would.
// It streams the records, which are valid already, so that a long file is not held in memory twice.
func DiscoveriesJSON(w io.Writer, r *discovery.DiscoveriesResult) {
	var head bytes.Buffer
	rest := *r
	rest.Discoveries = nil
	JSON(&head, &rest)
	out := bufio.NewWriterSize(w, 1<<16)
	_, _ = out.WriteString(strings.TrimSuffix(head.String(), "}\n") + `,"discoveries":[`)
	for i, record := range r.Discoveries {
		if i > 0 {
			_ = out.WriteByte(',')
		}
		_, _ = out.WriteString(record.JSON())
	}
	_, _ = out.WriteString("]}\n")
	_ = out.Flush()
}
