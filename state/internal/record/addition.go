package record

import (
	"fmt"
	"strings"
	"time"

	"github.com/notch/notch/internal/typeset"
	"github.com/notch/notch/state/internal/artifact"
)

// Addition is what somebody says of a task that has landed. Any part may be empty.
type Addition struct {
	Summary   string
	Artifacts *artifact.Set
	// Message was meant for the task's commit, which had been made by then.
	Message string
}

// To returns the log with those parts at its end that it does not have yet.
// The dashboard takes a log's last Summary, and the items under any heading that begins with Artifacts.
func (a Addition) To(log []byte, actor string, at time.Time) []byte {
	said := typeset.Wording(string(log))
	var b strings.Builder
	for _, field := range []struct{ label, text string }{{"Summary", a.Summary}, {"Commit Message", a.Message}} {
		line := fmt.Sprintf("**%s:** %s\n\n", field.label, typeset.Text(field.text))
		if field.text != "" && !strings.Contains(said, typeset.Wording(line)) {
			b.WriteString(line)
		}
	}
	if items := a.Artifacts.MarkdownNotIn(string(log)); items != "" {
		b.WriteString("## Artifacts Added\n\n" + items)
	}
	if b.Len() == 0 {
		return log
	}
	const opening = "## Added After the Landing\n\n**Author:** %s\n**Date:** %s\n\n"
	draft := fmt.Sprintf(opening, typeset.Text(actor), at.UTC().Format(time.RFC3339)) + b.String()
	return []byte(typeset.Appended(string(log), draft))
}
