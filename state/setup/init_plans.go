package setup

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/plan/layouts"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/store/lookup"
)

// Layout is one of the patterns under plans, and why it is taken to match plans.
type Layout struct {
	Pattern string `json:"pattern"`
	// Why names the tool that keeps its plans there, or else says what the file is.
	Why string `json:"why"`
}

// findPlans searches the repository, and reads --plan.
func (in *initializer) findPlans(ctx context.Context, r *repo.Repo) (err error) {
	in.survey, err = lookup.SearchPlans(ctx, r)
	if err != nil || r.Options.Plan == "" {
		return err
	}
	in.named, err = namedPattern(r, in.patterns())
	return err
}

func (in *initializer) patterns() []string {
	var patterns []string
	for _, found := range in.survey.Found {
		patterns = append(patterns, found.Pattern)
	}
	return patterns
}

// namedPattern returns the pattern that --plan asks for. It takes a path, a pattern, or the name of a plan.
func namedPattern(r *repo.Repo, detected []string) (string, error) {
	typed := r.Options.Plan
	if pattern, found := lookup.NamedPattern(r, typed); found {
		return pattern, requireChecklist(r, pattern)
	}
	glob := path.Clean(strings.ReplaceAll(typed, `\`, "/"))
	for _, pattern := range []string{glob, path.Join(glob, "*.md")} {
		if !doublestar.ValidatePattern(pattern) {
			continue
		}
		if found, _ := r.Discover(pattern); len(found) > 0 {
			return config.FilePattern(pattern), nil
		}
	}
	known, err := r.Discover(slices.Concat(r.Patterns(), detected)...)
	if err != nil {
		return "", err
	}
	if i := slices.IndexFunc(known, func(l plan.Location) bool { return l.Name == typed }); i >= 0 {
		return layouts.Escape(known[i].File), nil
	}
	return "", fault.BadInput(errcode.UnknownPlan, "the repository has no file at %q. "+
		"Give --plan the path of a plan, or leave it out", typed).WithFix("notch init")
}

// requireChecklist refuses a file that is not Markdown and has no tasks, since governing it would make every command
// fail.
func requireChecklist(r *repo.Repo, pattern string) error {
	found, _ := r.Discover(pattern)
	for _, location := range found {
		isMarkdown := slices.Contains([]string{".md", ".markdown"}, strings.ToLower(path.Ext(location.File)))
		if !isMarkdown && !lookup.HasTasks(r, location) {
			return fault.BadInput(errcode.UnknownPlan, "%s has no tasks that notch can read. "+
				`A plan is text with lines such as "- [ ] 1. Title"`, location.File).WithFix("notch init")
		}
	}
	return nil
}

// firstPatterns returns what a first notch.toml governs. A plan that was named takes the place of any guess.
func (in *initializer) firstPatterns(r *repo.Repo) []string {
	var patterns []string
	for _, found := range in.survey.Found {
		if in.named == "" || found.Layout != layouts.Checklist {
			patterns = append(patterns, found.Pattern)
		}
	}
	if in.lacksNamed(r, patterns) {
		patterns = append(patterns, in.named)
	}
	if len(patterns) == 0 {
		return plan.Patterns()[:1]
	}
	return patterns
}

// lacksNamed reports whether --plan names a plan that the patterns do not match.
func (in *initializer) lacksNamed(r *repo.Repo, patterns []string) bool {
	if in.named == "" {
		return false
	}
	found, _ := r.Discover(in.named)
	return slices.ContainsFunc(found, func(l plan.Location) bool { return !repo.MatchesAny(patterns, l.File) })
}

// withNamed returns notch.toml with the named plan among those that it governs.
func (in *initializer) withNamed(r *repo.Repo, data []byte) ([]byte, error) {
	if !in.lacksNamed(r, r.Patterns()) {
		return data, nil
	}
	in.result.Wrote = true
	if r.Config.Plans != nil {
		return config.AddPlans(data, in.named)
	}
	inUse := slices.DeleteFunc(plan.Patterns(), func(pattern string) bool {
		found, _ := r.Discover(pattern)
		return len(found) == 0
	})
	return config.SetPlans(data, append(inUse, in.named))
}

// listPlans says which plans notch.toml now governs, and under which workflows.
func (in *initializer) listPlans(r *repo.Repo) error {
	plans, err := r.GovernedPlans()
	if err != nil {
		return err
	}
	result := in.result
	result.Patterns = r.Patterns()
	for _, found := range in.survey.Found {
		if slices.Contains(result.Patterns, found.Pattern) {
			result.Layouts = append(result.Layouts, Layout{found.Pattern, found.Layout})
		}
	}
	var workflows []string
	for _, location := range plans {
		result.Plans = append(result.Plans, location.File)
		s, err := store.Load(r, store.Choice{Location: location})
		if err == nil && !slices.Contains(workflows, s.Workflow.Name) {
			workflows = append(workflows, s.Workflow.Name)
		}
	}
	result.Workflow = cmp.Or(r.Config.For("").Workflow, strings.Join(workflows, ", "), workflow.DefaultWorkflow)
	switch len(plans) {
	case 0:
		result.Next = []string{lookup.NoPlan(r).Fix}
		in.noteJSONPlan(r)
	case 1:
		result.Next = []string{"notch next"}
	default:
		result.Next = []string{"notch status"}
	}
	in.noteUngoverned(r, plans)
	return nil
}

// noteJSONPlan says why the plan of a Ralph loop that keeps it as JSON was not taken.
func (in *initializer) noteJSONPlan(r *repo.Repo) {
	if i := slices.IndexFunc(jsonPlans(), r.Exists); i >= 0 {
		in.note(`%s is not read, since a plan is Markdown. Write each of its stories as a line such as `+
			`"- [ ] US-001 Title" in TODO.md, and give that to init --plan.`, jsonPlans()[i])
	}
}

func jsonPlans() []string { return []string{"prd.json", "scripts/ralph/prd.json", "ralph/prd.json"} }

// noteUngoverned notes the files that look like plans but that notch.toml does not govern.
func (in *initializer) noteUngoverned(r *repo.Repo, governed []plan.Location) {
	others := slices.Clone(in.survey.Others)
	for _, layout := range in.survey.Found {
		found, _ := r.Discover(layout.Pattern)
		switch {
		case len(found) == 0 || slices.Contains(governed, found[0]):
		case layout.Layout == layouts.Checklist:
			others = append(others, found[0].File)
		default:
			in.note("Plans match %s, which is not under plans in %s. `%s` adds them.",
				layout.Pattern, config.FileName, lookup.GovernFix(layout.Pattern))
		}
	}
	others = slices.DeleteFunc(others, func(file string) bool { return slices.Contains(governed, plan.Locate(file)) })
	if len(others) > 0 {
		in.note("Not taken for a plan, despite open tasks: %s. To add one: `%s`.",
			prose.List(others, 3), lookup.GovernFix(others[0]))
	}
}
