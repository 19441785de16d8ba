package journal

import (
	"bytes"
	"encoding/json"

	"github.com/notch/notch/state/internal/flow"
)

// Included returns every path that `verify --include` has taken in a journal, in any attempt at its task.
func Included(text []byte) []string {
	var paths []string
	for line := range bytes.Lines(text) {
		var e flow.Event
		if json.Unmarshal(line, &e) == nil && e.Kind == flow.Included {
			paths = append(paths, e.Paths...)
		}
	}
	return paths
}
