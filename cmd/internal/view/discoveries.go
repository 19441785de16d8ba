package view

import (
	"bufio"
	"bytes"
	"io"
	"strings"

	"github.com/notch/notch/state"
)

// Noted says where a record went.
func Noted(t *Text, n *state.NoteResult) {
	t.Line("Noted in %s: %s", n.File, clip(n.Discovery.String(), 160))
}

// Discoveries shows the newest records, and the lines that hold none.
func Discoveries(t *Text, d *state.DiscoveriesResult) {
	const most = 40
	older := max(0, len(d.Discoveries)-most)
	if older > 0 {
		t.Line("… %s (--json has all; --type, --worker and --since choose)", count(older, "older record"))
	}
	for _, record := range d.Discoveries[older:] {
		stamp := ""
		if at, known := record.Time(); known {
			stamp = at.UTC().Format("2006-01-02T15:04Z ")
		}
		t.Line("%d: %s%s%s", record.Line, stamp, replaced(record.Replaced), clip(record.String(), 300))
	}
	each(t, d.Diagnostics, 10, "damaged lines", func(line state.Diagnostic) {
		t.Line("%s:%d: skipped, since %s", line.File, line.Line, line.Message)
	})
	switch {
	case d.Total == 0:
		t.Line("%s has no records. `notch note` adds one.", d.File)
	case d.Replaced > 0:
		t.Line("%d of %s in %s; --all adds %d that later ones replaced.", len(d.Discoveries), count(d.Total, "record"), d.File, d.Replaced)
	default:
		t.Line("%d of %s in %s.", len(d.Discoveries), count(d.Total, "record"), d.File)
	}
}

func replaced(is bool) string {
	if is {
		return "(replaced) "
	}
	return ""
}

// DiscoveriesJSON writes what JSON would. It streams the records, which are valid already, so a long board is not held twice.
func DiscoveriesJSON(w io.Writer, d *state.DiscoveriesResult) {
	var head bytes.Buffer
	rest := *d
	rest.Discoveries = nil
	JSON(&head, &rest)
	out := bufio.NewWriterSize(w, 1<<16)
	_, _ = out.WriteString(strings.TrimSuffix(head.String(), "}\n") + `,"discoveries":[`)
	for i, record := range d.Discoveries {
		if i > 0 {
			_ = out.WriteByte(',')
		}
		_, _ = out.WriteString(record.JSON())
	}
	_, _ = out.WriteString("]}\n")
	_ = out.Flush()
}

// Hits shows the logs and discoveries that a search found.
func Hits(t *Text, h *state.SearchResult) {
	each(t, h.Hits, 8, "hits", func(hit state.Hit) {
		if hit.Line > 0 {
			t.Line("%s:%d: %s%s", hit.File, hit.Line, replaced(hit.Replaced), clip(hit.Summary, 160))
		} else {
			t.Line("%s: %s", hit.File, clip(hit.Summary, 160))
		}
		for _, line := range hit.Lines[:min(len(hit.Lines), 3)] {
			if hit.Line == 0 || strings.HasPrefix(line.Text, "…") {
				t.Line("  %d: %s", line.Line, clip(line.Text, 160))
			}
		}
	})
	searched := count(h.Searched, "log")
	if h.Records > 0 {
		searched += " and " + count(h.Records, "record")
	}
	t.Line("%d of %s matched.", len(h.Hits), searched)
}
