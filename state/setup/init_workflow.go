package setup

import (
	"maps"
	"slices"

	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/scaffold"
	"github.com/notch/notch/state/internal/store"
)

// renderSuggesting renders a first notch.toml, with the suggested workflow of each plan that has one. The workflow is
// set at the top level if all plans share it, and otherwise for each plan.
func renderSuggesting(r *repo.Repo, first config.Initial) ([]byte, error) {
	if first.Workflow != "" {
		return config.Render(first), nil
	}
	plans, err := r.Discover(first.Plans...)
	if err != nil {
		return nil, err
	}
	suggested := map[string]string{}
	for _, location := range plans {
		if name := suggestedWorkflow(r, location); name != "" {
			suggested[location.Name] = name
		}
	}
	if names := slices.Compact(slices.Sorted(maps.Values(suggested))); len(names) == 1 && len(suggested) == len(plans) {
		first.Workflow = names[0]
		return config.Render(first), nil
	}
	data := config.Render(first)
	for _, name := range slices.Sorted(maps.Keys(suggested)) {
		data, err = config.SetPlanWorkflow(data, name, suggested[name])
		if err != nil {
			return nil, err
		}
	}
	return data, nil
}

// suggestedWorkflow returns the built-in workflow that a plan seems written for. It returns "" if there is none, or if
// the plan names its own.
func suggestedWorkflow(r *repo.Repo, location plan.Location) string {
	for _, name := range workflow.Builtins() {
		w, err := r.Workflow(name)
		if err != nil || !repo.MatchesAny(w.SuggestedFor, location.File) {
			continue
		}
		s, err := store.Load(r, store.Choice{Location: location})
		if err != nil || scaffold.Value(s.Plan.FrontMatter, scaffold.WorkflowKey) != "" {
			return ""
		}
		if slices.ContainsFunc(s.Plan.Tasks, isMicroTask) {
			return name
		}
	}
	return ""
}

func isMicroTask(task *plan.Task) bool { return len(task.Steps()) > 0 && len(task.Runs()) > 0 }
