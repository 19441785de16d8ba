// Package page owns the HTML export: one file that loads nothing, and can be read without its script.
package page

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"io"
	"os"

	"github.com/notch/notch/cmd/internal/view/phrase"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/query"
)

var (
	//go:embed page.html
	skeleton string
	//go:embed task.html
	taskSkeleton string
	//go:embed page.css
	style string
	//go:embed page.js
	script string
)

// Write writes the page of a plan as it is made, since that of 10,000 tasks is over 20 MiB. It returns its size.
func Write(w io.Writer, x *query.ExportResult) (int, error) {
	t, err := template.New("page").Funcs(template.FuncMap{
		"count":        phrase.Count,
		"millis":       phrase.Millis,
		"clip":         prose.Clip,
		"outcome":      phrase.Outcome,
		"checkDetails": phrase.CheckDetails,
		"location":     phrase.Location,
		"reviewedBy":   phrase.ReviewedBy,
		"stageName":    phrase.StageName,
		"errorsFirst":  phrase.ErrorsFirst,
		"testLists":    phrase.TestLists,
		"tests":        phrase.Tests,
		"unwitnessed":  phrase.Unwitnessed,
		"words":        phrase.Words[state.Status],
		"proofs":       state.Proofs,
		"meaning":      phrase.Meaning,
		"broken":       phrase.Broken,
	}).Parse(skeleton + taskSkeleton)
	if err != nil {
		return 0, err
	}
	m := newModel(x)
	m.Style = template.CSS(style)
	m.Script = template.JS(phrase.Lines(script))
	// The page's policy lets only this script run, so no text of a user's could even if it were not escaped.
	digest := sha256.Sum256([]byte(m.Script))
	m.ScriptDigest = base64.StdEncoding.EncodeToString(digest[:])
	page := &harmlessWriter{to: bufio.NewWriter(w)}
	if err := t.Execute(page, m); err != nil {
		return 0, err
	}
	return page.size, page.to.Flush()
}

// harmlessWriter takes out the characters that steer a terminal or reorder text, which HTML's escaping lets through.
// A template writes each text whole, so no character is cut in two.
type harmlessWriter struct {
	to   *bufio.Writer
	size int
}

func (w *harmlessWriter) Write(p []byte) (int, error) {
	n, err := w.to.WriteString(phrase.Lines(string(p)))
	w.size += n
	return len(p), err
}

// Wrote reports whether the file is a page that Write made.
func Wrote(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, 1<<10))
	return bytes.Contains(head, []byte(`<meta name="generator" content="notch">`))
}
