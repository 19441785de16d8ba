package view

import (
	"github.com/notch/notch/state"
)

// Exported is the result of an `export` that wrote a page, or made a summary.
type Exported struct {
	state.Reply
	File     string `json:"file,omitempty"`
	Bytes    int    `json:"bytes,omitempty"`
	Markdown string `json:"markdown,omitempty"`
}

// Export says where the page is.
func Export(t *Text, x *Exported) { t.Line("Wrote %s (%d KiB).", x.File, (x.Bytes+1023)/1024) }
