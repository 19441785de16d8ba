package setup

import (
	"path"
	"slices"
	"strings"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
)

// write puts the plan, its documents and its settings on disk.
func (d *draft) write() (*NewResult, error) {
	file, pattern := placeFor(d.repo, d.Name, d.template.Layout)
	if err := requireVacant(d.repo, d.Name, file); err != nil {
		return nil, err
	}
	d.result = NewResult{
		Reply: reply.Reply{Plan: d.Name, Next: d.nextCommands()},
		File:  file, Workflow: d.workflow.Name, Advice: d.template.Advice,
	}
	if err := d.govern(pattern); err != nil {
		return nil, err
	}
	if err := d.writeDocuments(); err != nil {
		return nil, err
	}
	if d.table != nil {
		if err := d.finishImport(); err != nil {
			return nil, err
		}
	}
	if err := d.assignWorkflow(); err != nil {
		return nil, err
	}
	// The plan comes last, since a command that is run again stops at one that exists.
	return &d.result, d.repo.Replace(file, []byte(d.text))
}

func (d *draft) note(notes ...string) { d.result.Notes = append(d.result.Notes, notes...) }

func (d *draft) nextCommands() []string {
	verb := "lint"
	if d.table != nil {
		verb = "status"
	} else if d.template.FromRequest {
		verb = "next"
	}
	command := "notch " + verb + " --plan " + shell.Quote(d.Name)
	if !d.repo.HasConfig {
		return []string{"notch init", command}
	}
	return []string{command}
}

// placeFor fills the name into the layout, or else into the first pattern that has one wildcard for it.
func placeFor(r *repo.Repo, name, layout string) (file, pattern string) {
	for _, pattern := range slices.Concat([]string{layout}, r.Patterns(), plan.Patterns()) {
		pattern = strings.ReplaceAll(pattern, "**/", "")
		if strings.Count(pattern, "*") != 1 || strings.ContainsAny(pattern, "?[{") {
			continue
		}
		if file := strings.Replace(pattern, "*", name, 1); plan.Locate(file).Name == name {
			return file, pattern
		}
	}
	return "", ""
}

func requireVacant(r *repo.Repo, name, file string) error {
	governed, err := r.GovernedPlans()
	if i := slices.IndexFunc(governed, func(l plan.Location) bool { return l.Name == name }); i >= 0 {
		file = governed[i].File
	}
	if r.Exists(file) {
		return fault.Refused(errcode.PlanExists, "%s already exists", file).
			WithFix("notch status --plan %s", shell.Quote(file))
	}
	if err != nil {
		return err
	}
	if err := r.RequireNoLink(file); err != nil {
		return err
	}
	return r.RequireNoLink(plan.Locate(file).Discoveries())
}

// govern adds the pattern to notch.toml, unless a pattern there matches the plan.
func (d *draft) govern(pattern string) error {
	if repo.MatchesAny(d.repo.Patterns(), d.result.File) {
		return nil
	}
	d.note("Added " + pattern + " to plans in " + config.FileName + ".")
	return editConfig(d.repo, func(data []byte) ([]byte, error) { return config.AddPlans(data, pattern) })
}

// writeDocuments keeps any document that is there already.
func (d *draft) writeDocuments() error {
	for _, document := range d.template.Documents(d.Name) {
		target := path.Join(path.Dir(d.result.File), document.Name)
		if d.repo.Exists(target) {
			continue
		}
		if err := d.repo.Replace(target, document.Text); err != nil {
			return err
		}
		d.result.Documents = append(d.result.Documents, target)
	}
	return nil
}

// assignWorkflow names the workflow for this plan in notch.toml, where the plan would otherwise run another.
func (d *draft) assignWorkflow() error {
	asked := d.Workflow
	usual, err := store.WorkflowFor(d.repo, plan.Locate(d.result.File), []byte(d.text))
	if err != nil || asked == "" || usual.Digest == d.workflow.Digest {
		return err
	}
	if !d.repo.HasConfig {
		d.result.Next = []string{"notch init --workflow " + shell.Quote(asked)}
		return nil
	}
	d.note("Set its workflow in " + config.FileName + ".")
	return editConfig(d.repo, func(data []byte) ([]byte, error) { return config.SetPlanWorkflow(data, d.Name, asked) })
}

func editConfig(r *repo.Repo, edit func([]byte) ([]byte, error)) error {
	data, err := r.Read(config.FileName)
	if err != nil {
		return err
	}
	edited, err := edit(data)
	if err != nil {
		return err
	}
	return r.Replace(config.FileName, edited)
}
