package view

import "github.com/notch/notch/state/decision"

// Approve shows the documents that were approved.
func Approve(t *Text, r *decision.ApproveResult) {
	for _, document := range r.Documents {
		t.Line("Approved %s (%s)", document.File, document.SHA256[:min(len(document.SHA256), 12)])
	}
}
