package plan

import "github.com/notch/notch/state/internal/plan/field"

var (
	IsUnder      = (*Task).isUnder
	SharedPrefix = sharedPrefix
)

func Source(p *Plan) string { return p.doc.Text }

// Purpose returns a field that the reader knows, and that no command shows.
func (t *Task) Purpose() string { return t.value(field.PurposeKey) }
