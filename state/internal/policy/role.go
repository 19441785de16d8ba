package policy

import (
	"strings"

	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/tier"
)

// ForTask fills in a stage's role or brief. A task's own role is a name only if it is one word.
func ForTask(text string, task *plan.Task) string {
	if !strings.Contains(text, "{") {
		return text
	}
	role := strings.ToLower(task.Role())
	if role == "" || strings.Trim(role, "abcdefghijklmnopqrstuvwxyz0123456789-_") != "" {
		role = workflow.Worker
	}
	return strings.NewReplacer("{role}", role, "{domain}", string(Assess(task).Domain)).Replace(text)
}

// Assess scores the task's complexity, from which its model tier and its domain follow.
func Assess(task *plan.Task) tier.Assessment {
	return tier.Assess(task.Title, task.Files, task.Architecture())
}
