// Package page owns the HTML export: one file that loads nothing, and can be read without its script.
package page

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"errors"
	"html/template"
	"io"
	"os"
	"runtime"
	"strings"
	"sync"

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

// Render returns the page of a plan.
func Render(x *query.ExportResult) (string, error) {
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
		return "", err
	}
	m := newModel(x)
	m.Style = template.CSS(style)
	m.Script = template.JS(phrase.Lines(script))
	// The page's policy lets only this script run, so no text of a user's could even if it were not escaped.
	digest := sha256.Sum256([]byte(m.Script))
	m.ScriptDigest = base64.StdEncoding.EncodeToString(digest[:])
	if err := renderTasks(t, m.Groups); err != nil {
		return "", err
	}
	var page strings.Builder
	if err := t.Execute(&page, m); err != nil {
		return "", err
	}
	// HTML's escaping lets through the characters that steer a terminal or reorder text.
	return phrase.Lines(page.String()), nil
}

// renderTasks renders the bulk of the page, shared among the cores.
func renderTasks(t *template.Template, groups []*group) error {
	var tasks []*taskView
	for _, g := range groups {
		tasks = append(tasks, g.Tasks...)
	}
	errs := make([]error, runtime.GOMAXPROCS(0))
	var wg sync.WaitGroup
	for worker := range errs {
		wg.Go(func() {
			var html bytes.Buffer
			for i := worker; i < len(tasks) && errs[worker] == nil; i += len(errs) {
				html.Reset()
				errs[worker] = t.ExecuteTemplate(&html, "task", tasks[i])
				tasks[i].HTML = template.HTML(html.String())
			}
		})
	}
	wg.Wait()
	return errors.Join(errs...)
}

// Wrote reports whether the file is a page that Render made.
func Wrote(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, 1<<10))
	return bytes.Contains(head, []byte(`<meta name="generator" content="notch">`))
}
