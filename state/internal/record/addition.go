package record

import (
	"fmt"
	"strings"
	"time"

	"github.com/notch/notch/internal/typeset"
	"github.com/notch/notch/state/internal/artifact"
)

const addedHeading = "## Added After the Landing"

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
	const opening = addedHeading + "\n\n**Author:** %s\n**Date:** %s\n\n"
	draft := fmt.Sprintf(opening, typeset.Text(actor), at.UTC().Format(time.RFC3339)) + b.String()
	return []byte(typeset.Appended(string(log), draft))
}

// WithAdded returns the summary that a task landed with, and those that its log has gained since.
func WithAdded(summary string, log []byte) string {
	_, added, _ := strings.Cut(strings.ReplaceAll(string(log), "\r\n", "\n"), "\n"+addedHeading+"\n")
	for paragraph := range strings.SplitSeq(added, "\n\n") {
		if text, found := strings.CutPrefix(paragraph, "**Summary:** "); found {
			summary = Joined(summary, typeset.Unescape(typeset.OneLine(text)))
		}
	}
	return summary
}

// Joined returns a summary that says all that the two do.
func Joined(earlier, later string) string {
	switch {
	case strings.Contains(earlier, later):
		return earlier
	case strings.Contains(later, earlier):
		return later
	}
	return strings.TrimRight(earlier, ". \n") + ". " + later
}
