package view

import (
	"github.com/notch/notch/state"
)

// VersionResult is the result of `version`.
type VersionResult struct {
	state.Reply
	Version string `json:"version"`
	Go      string `json:"go"`
}

// Version shows which notch this is.
func Version(t *Text, r *VersionResult) { t.Line("notch %s, built with %s", r.Version, r.Go) }
