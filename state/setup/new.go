package setup

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/ndjson"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/scaffold"
	"github.com/notch/notch/state/internal/store"
)

// NewRequest scaffolds a plan.
type NewRequest struct {
	// Name may be empty beside From.
	Name string
	// Workflow is the one to write the plan for. Empty means the one that has the roles of From, or else notch.toml's.
	Workflow string
	// Request says what the plan is to achieve. It is kept in the plan's front matter.
	Request string
	// Pipeline chooses among the runs of tasks that the workflow offers. NoSupervision leaves their checkpoints out.
	Pipeline      string
	NoSupervision bool
	// From is a CSV file to take the tasks from.
	From string
}

// NewResult is a plan that New has written.
type NewResult struct {
	reply.Reply
	File     string `json:"file"`
	Workflow string `json:"workflow"`
	// Documents holds the other files that were written beside it, to be filled in.
	Documents []string `json:"documents,omitempty"`
	// Advice says what to do with the plan.
	Advice string `json:"advice,omitempty"`
}

// draft is a new plan, none of which has been written.
type draft struct {
	NewRequest
	workflow *flow.Workflow
	template *scaffold.Template
	table    *scaffold.Table // nil without From
	text     string
}

// New writes a plan, and has notch.toml govern it. It commits nothing and overwrites nothing.
func New(r *repo.Repo, request NewRequest) (*NewResult, error) {
	d, err := newDraft(r, request)
	if err != nil {
		return nil, reply.Explain(err)
	}
	result, err := writeDraft(r, d)
	if err != nil {
		return nil, reply.Explain(err)
	}
	return result, nil
}

func newDraft(r *repo.Repo, request NewRequest) (_ *draft, err error) {
	d := &draft{NewRequest: request}
	d.Request = strings.TrimSpace(d.Request)
	if d.From != "" {
		if err := readTable(r, d); err != nil {
			return nil, err
		}
	}
	if r.ConfigErr != nil {
		return nil, r.ConfigErr
	}
	if err := requirePlanName(d.Name); err != nil {
		return nil, err
	}
	named := cmp.Or(d.Workflow, r.Config.For(d.Name).Workflow)
	if d.workflow, err = r.Workflow(named); err != nil {
		return nil, err
	}
	if d.template, err = scaffold.For(d.workflow.Name); err != nil {
		return nil, err
	}
	if err := d.requireFittingFlags(); err != nil {
		return nil, err
	}
	if d.table != nil {
		d.text, err = d.table.Plan(d.Name, d.template)
		err = d.tableError(err)
	} else if d.text, err = d.template.Plan(d.Name, d.Pipeline, !d.NoSupervision); err != nil {
		err = fault.BadInput(errcode.Usage, "%v", err).WithFix("notch new --help")
	}
	if !d.template.FromRequest {
		named = ""
	}
	d.text = scaffold.FrontMatter(named, d.Request) + d.text
	return d, err
}

func (d *draft) requireFittingFlags() error {
	hasPipelines := func(t *scaffold.Template) bool { return len(t.Pipelines) > 0 }
	chooses := d.Pipeline != "" || d.NoSupervision
	switch name := shell.Quote(d.Name); {
	case chooses && d.table != nil:
		return fault.BadInput(errcode.Usage, "--from gives the tasks, so --pipeline and --no-supervision have none to choose").
			WithFix("notch new %s --from %s", name, shell.Quote(d.From))
	case chooses && !hasPipelines(d.template):
		return fault.BadInput(errcode.Usage, "the workflow %s has no pipelines and no checkpoints", d.workflow.Name).
			WithFix("notch new %s --workflow %s --request TEXT", name, scaffold.Find(hasPipelines))
	case d.template.FromRequest && d.table == nil && d.Request == "":
		return fault.BadInput(errcode.Usage, "a %s plan starts from a request: say in a sentence or two what is to be built", d.workflow.Name).
			WithFix("notch new %s --workflow %s --request TEXT", name, shell.Quote(cmp.Or(d.Workflow, d.workflow.Name)))
	case len(d.Request) > ndjson.MaxRecord:
		return fault.BadInput(errcode.TooLarge, "the request is over 1 MiB").WithFix("put the details in a file, and name it in the request")
	}
	return nil
}

func requirePlanName(name string) error {
	if name == "" || len(name) > 100 || strings.ContainsFunc(name, unfitForName) || strings.Trim(name, "-. ") != name || name == "archive" {
		return fault.BadInput(errcode.BadName, "%q cannot name a plan: it becomes a folder, so use letters, digits, - and _", name).WithFix("notch new my-plan")
	}
	return nil
}

func unfitForName(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_. ", r)
}

func writeDraft(r *repo.Repo, d *draft) (*NewResult, error) {
	file, pattern := placeFor(r, d.Name, d.template.Layout)
	if err := requireVacant(r, d.Name, file); err != nil {
		return nil, err
	}
	result := &NewResult{File: file, Workflow: d.workflow.Name, Reply: reply.Reply{Plan: d.Name}}
	if err := govern(r, result, pattern); err != nil {
		return nil, err
	}
	if err := writeDocuments(r, result, d); err != nil {
		return nil, err
	}
	next := "lint"
	if d.template.FromRequest {
		next = "next"
	}
	if result.Advice = d.template.Advice; d.table != nil {
		next = "status"
		if err := finishImport(r, result, d); err != nil {
			return nil, err
		}
	}
	result.Next = []string{"notch " + next + " --plan " + shell.Quote(d.Name)}
	if !r.HasConfig {
		result.Next = slices.Insert(result.Next, 0, "notch init")
	}
	if err := assignWorkflow(r, result, d); err != nil {
		return nil, err
	}
	// The plan comes last, since a command that is run again stops at one that exists.
	return result, r.Replace(file, []byte(d.text))
}

func requireVacant(r *repo.Repo, name, file string) error {
	governed, err := r.GovernedPlans()
	if i := slices.IndexFunc(governed, func(l plan.Location) bool { return l.Name == name }); i >= 0 {
		file = governed[i].File
	}
	if r.Exists(file) {
		return fault.Refused(errcode.PlanExists, "%s already exists", file).WithFix("notch status --plan %s", shell.Quote(file))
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
func govern(r *repo.Repo, result *NewResult, pattern string) error {
	if repo.MatchesAny(r.Patterns(), result.File) {
		return nil
	}
	result.Notes = append(result.Notes, "Added "+pattern+" to plans in "+config.FileName+".")
	return editConfig(r, func(data []byte) ([]byte, error) { return config.AddPlans(data, pattern) })
}

func editConfig(r *repo.Repo, edit func([]byte) ([]byte, error)) error {
	data, err := r.Read(config.FileName)
	if err == nil {
		data, err = edit(data)
	}
	if err != nil {
		return err
	}
	return r.Replace(config.FileName, data)
}

// writeDocuments keeps any document that is there already.
func writeDocuments(r *repo.Repo, result *NewResult, d *draft) error {
	for _, document := range d.template.Documents(d.Name) {
		if target := path.Join(path.Dir(result.File), document.Name); !r.Exists(target) {
			if err := r.Replace(target, document.Text); err != nil {
				return err
			}
			result.Documents = append(result.Documents, target)
		}
	}
	return nil
}

// assignWorkflow names the workflow for this plan in notch.toml, where the plan would otherwise run another.
func assignWorkflow(r *repo.Repo, result *NewResult, d *draft) error {
	asked := d.Workflow
	usual, err := store.WorkflowFor(r, plan.Locate(result.File), []byte(d.text))
	if err != nil || asked == "" || usual.Digest == d.workflow.Digest {
		return err
	}
	if !r.HasConfig {
		result.Next = []string{"notch init --workflow " + shell.Quote(asked)}
		return nil
	}
	result.Notes = append(result.Notes, "Set its workflow in "+config.FileName+".")
	return editConfig(r, func(data []byte) ([]byte, error) { return config.SetPlanWorkflow(data, result.Plan, asked) })
}

// placeFor fills the name into the layout, or else into the first pattern that has one place for it.
func placeFor(r *repo.Repo, name, layout string) (file, pattern string) {
	for _, pattern := range slices.Concat([]string{layout}, r.Patterns(), plan.Patterns()) {
		if pattern = strings.ReplaceAll(pattern, "**/", ""); strings.Count(pattern, "*") == 1 && !strings.ContainsAny(pattern, "?[{") {
			if file := strings.Replace(pattern, "*", name, 1); plan.Locate(file).Name == name {
				return file, pattern
			}
		}
	}
	return "", ""
}
