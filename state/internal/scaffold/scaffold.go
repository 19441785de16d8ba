// Package scaffold owns the text of a new plan: from a workflow's template, or
// from a table of tasks. It opens no file.
package scaffold

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/notch/notch/internal/typeset"
)

// templates holds a folder for each workflow that has a scaffold of its own, and one for the rest.
//
//go:embed templates
var templates embed.FS

const (
	settingsFile = "scaffold.toml"
	planFile     = "tasks.md"
)

// Template is what a workflow's new plans start from.
type Template struct {
	// Layout is the pattern of the plan's file. Empty leaves the place to notch.toml.
	Layout string `toml:"layout"`
	// FromRequest says that the plan grows from a request, and names its own workflow.
	FromRequest bool `toml:"from_request"`
	// Numbered starts each box with a number, without which the spec-workflow dashboard does not show it.
	Numbered bool `toml:"numbered"`
	// Advice says what to do with the new plan.
	Advice    string     `toml:"advice"`
	Pipelines []Pipeline `toml:"pipeline"`
	Tasks     []Task     `toml:"task"`

	folder string
}

// Pipeline is a run of a template's tasks.
type Pipeline struct {
	Name  string `toml:"name"`
	First string `toml:"first"`
	Last  string `toml:"last"`
}

// For returns the template of the workflow of that name.
func For(workflow string) (*Template, error) {
	t := &Template{folder: "templates/" + workflow}
	if _, err := fs.Stat(templates, t.folder+"/"+settingsFile); err != nil {
		t.folder = "templates/default"
	}
	meta, err := toml.DecodeFS(templates, t.folder+"/"+settingsFile, t)
	if err == nil && len(meta.Undecoded()) > 0 {
		err = fmt.Errorf("%s: unknown key %s", t.folder, meta.Undecoded()[0])
	}
	return t, err
}

// Find returns the first workflow whose template fits, or "".
func Find(fits func(*Template) bool) string {
	folders, _ := templates.ReadDir("templates")
	for _, folder := range folders {
		if t, err := For(folder.Name()); err == nil && fits(t) {
			return folder.Name()
		}
	}
	return ""
}

// Document is a file that lies beside the plan.
type Document struct {
	Name string
	Text []byte
}

// Documents returns the template's other files, for a plan of that name.
func (t *Template) Documents(name string) []Document {
	entries, _ := templates.ReadDir(t.folder)
	var documents []Document
	for _, entry := range entries {
		if file := entry.Name(); file != settingsFile && file != planFile {
			documents = append(documents, Document{file, []byte(t.text(file, name))})
		}
	}
	return documents
}

func (t *Template) text(file, name string) string {
	text, _ := templates.ReadFile(path.Join(t.folder, file))
	return strings.ReplaceAll(string(text), "{name}", name)
}

// Plan returns the text of a plan that holds the pipeline's tasks. An empty pipeline is the first.
func (t *Template) Plan(name, pipeline string, supervised bool) (string, error) {
	tasks, err := t.pipeline(pipeline)
	if err != nil {
		return "", err
	}
	if !supervised {
		tasks = slices.DeleteFunc(tasks, func(task Task) bool { return task.Supervision })
	}
	text := t.text(planFile, name)
	for i, task := range tasks {
		task.DependsOn = t.inheritDependencies(task.DependsOn, tasks)
		leftOut := func(id string) bool { return index(tasks, id) < 0 }
		task.ContextFrom = slices.DeleteFunc(slices.Clone(task.ContextFrom), leftOut)
		text += "\n" + task.markdown(t.number(i))
	}
	return typeset.AllowLongLines(text), nil
}

// number returns that of the task at an index, or 0 where tasks have none.
func (t *Template) number(index int) int {
	if t.Numbered {
		return index + 1
	}
	return 0
}

func (t *Template) pipeline(name string) ([]Task, error) {
	var names []string
	for _, p := range t.Pipelines {
		if name == "" || strings.EqualFold(name, p.Name) {
			return slices.Clone(t.Tasks[index(t.Tasks, p.First) : index(t.Tasks, p.Last)+1]), nil
		}
		names = append(names, p.Name)
	}
	switch {
	case name == "":
		return slices.Clone(t.Tasks), nil
	case len(names) == 0:
		return nil, errors.New("this workflow has no pipelines")
	}
	return nil, fmt.Errorf("there is no pipeline %.40q; these are: %s", name, strings.Join(names, ", "))
}

// inheritDependencies replaces each dependency that was left out with those that it had.
func (t *Template) inheritDependencies(ids []string, kept []Task) []string {
	var passed []string
	for _, id := range ids {
		if index(kept, id) >= 0 {
			passed = append(passed, id)
		} else {
			passed = append(passed, t.inheritDependencies(t.Tasks[index(t.Tasks, id)].DependsOn, kept)...)
		}
	}
	return passed
}

func index(tasks []Task, id string) int {
	return slices.IndexFunc(tasks, func(task Task) bool { return task.ID == id })
}
