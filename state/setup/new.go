package setup

import (
	"cmp"
	"strings"
	"unicode"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/lazy"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/ndjson"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/scaffold"
)

// NewRequest scaffolds a plan.
type NewRequest struct {
	// Name may be empty beside From.
	Name string
	// Workflow is the one to write the plan for.
	// Empty means the one that has the roles of From, or else notch.toml's.
	Workflow string
	// Request says what the plan is to achieve. It is kept in the plan's front matter.
	Request string
	// Pipeline chooses among the runs of tasks that the workflow offers.
	// NoSupervision leaves their checkpoints out.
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

// New writes a plan, and has notch.toml govern it. It commits nothing and overwrites nothing.
func New(r *repo.Repo, request NewRequest) (*NewResult, error) {
	d := &draft{NewRequest: request, repo: r}
	if err := d.prepare(); err != nil {
		return nil, reply.Explain(err)
	}
	result, err := d.write()
	if err == nil && d.typed != d.Name {
		result.Notes = append(result.Notes, "Plans are named in kebab case, so this one is "+d.Name+".")
	}
	return explained(result, err)
}

// draft is a new plan: prepare makes its text without touching a file, and write puts it on disk.
type draft struct {
	NewRequest
	repo     *repo.Repo
	workflow *workflow.Workflow
	template *scaffold.Template
	table    *scaffold.Table // nil without From
	typed    string          // the name as it was given
	text     string
	result   NewResult
}

// prepare checks the request, and makes the plan's text.
func (d *draft) prepare() (err error) {
	d.Request = strings.TrimSpace(d.Request)
	if d.From != "" {
		if err := d.readTable(); err != nil {
			return err
		}
	}
	if d.repo.ConfigErr != nil {
		return d.repo.ConfigErr
	}
	if err := requirePlanName(d.Name); err != nil {
		return err
	}
	d.typed, d.Name = d.Name, kebabCase(d.Name)
	named := cmp.Or(d.Workflow, d.repo.Config.For(d.Name).Workflow)
	d.workflow, err = d.repo.Workflow(named)
	if err != nil {
		return err
	}
	d.template, err = scaffold.For(d.workflow.Name)
	if err != nil {
		return err
	}
	if err := d.requireFittingFlags(); err != nil {
		return err
	}
	body, err := d.compose()
	if err != nil {
		return err
	}
	if !d.template.FromRequest {
		named = ""
	}
	d.text = scaffold.FrontMatter(named, d.Request) + body
	return nil
}

// compose returns the plan without its front matter, from the table or else from the template.
func (d *draft) compose() (string, error) {
	if d.table != nil {
		body, err := d.table.Plan(d.Name, d.template)
		if err != nil {
			return "", d.tableError(err)
		}
		return body, nil
	}
	body, err := d.template.Plan(d.Name, d.Pipeline, !d.NoSupervision)
	if err != nil {
		return "", fault.BadInput(errcode.Usage, "%v", err).WithFix("notch new --help")
	}
	return body, nil
}

func (d *draft) requireFittingFlags() error {
	hasPipelines := func(t *scaffold.Template) bool { return len(t.Pipelines) > 0 }
	chooses := d.Pipeline != "" || d.NoSupervision
	name := shell.Quote(d.Name)
	switch {
	case chooses && d.table != nil:
		return fault.BadInput(errcode.Usage,
			"--from gives the tasks, so --pipeline and --no-supervision have none to choose").
			WithFix("notch new %s --from %s", name, shell.Quote(d.From))
	case chooses && !hasPipelines(d.template):
		return fault.BadInput(errcode.Usage, "the workflow %s has no pipelines and no checkpoints", d.workflow.Name).
			WithFix("notch new %s --workflow %s --request TEXT", name, scaffold.Find(hasPipelines))
	case d.template.FromRequest && d.table == nil && d.Request == "":
		return fault.BadInput(errcode.Usage,
			"a %s plan starts from a request: say in a sentence or two what is to be built", d.workflow.Name).
			WithFix("notch new %s --workflow %s --request TEXT", name, shell.Quote(cmp.Or(d.Workflow, d.workflow.Name)))
	case len(d.Request) > ndjson.MaxRecord:
		return fault.BadInput(errcode.TooLarge, "the request is over 1 MiB").
			WithFix("put the details in a file, and name it in the request")
	}
	return nil
}

func requirePlanName(name string) error {
	unfit := strings.ContainsFunc(name, unfitForName) || strings.Trim(name, "-. ") != name
	if unfit || kebabCase(name) == "" || len(name) > 100 || kebabCase(name) == "archive" {
		return fault.BadInput(errcode.BadName,
			"%q cannot name a plan: it becomes a folder, so use letters, digits and -", name).
			WithFix("notch new my-plan")
	}
	return nil
}

func unfitForName(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_. ", r)
}

var wordStart = lazy.Regexp(`([\p{Ll}\d])(\p{Lu})`)

// kebabCase makes "User Auth", "user_auth" and "UserAuth" all user-auth.
func kebabCase(name string) string {
	name = strings.ToLower(wordStart().ReplaceAllString(name, "$1-$2"))
	return strings.Join(strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune("-_. ", r) }), "-")
}
