package state

import (
	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/tier"
)

// Tier is a class of model: "haiku", "sonnet" or "opus".
type Tier string

// TierPoints are the parts of a score.
type TierPoints struct {
	Files        int `json:"files"`
	Domains      int `json:"domains"`
	Architecture int `json:"architecture"`
	Keywords     int `json:"keywords"`
}

// TierRequest describes a task that need not be in any plan.
type TierRequest struct {
	Title          string
	Files, Domains int
	// Architecture says that the task changes the architecture.
	Architecture bool
}

// TierResult says how hard a task is, and which model it asks for.
type TierResult struct {
	Reply
	Score int  `json:"score"`
	Tier  Tier `json:"tier"`
	// Model is the tier's model in notch.toml, or else the tier's own name.
	Model string `json:"model"`
	// Escalated is the tier that a failed review raises the task to.
	Escalated Tier       `json:"escalated_tier"`
	Points    TierPoints `json:"points"`
	Keywords  []string   `json:"keywords"`
}

// Tier scores a task. It needs no repository; a plan that is named may override the models.
func (r *Repo) Tier(request TierRequest) (*TierResult, error) {
	if request.Files < 0 || request.Domains < 0 {
		return nil, explain(fault.New(fault.BadInput, "usage", "--files and --domains are counts, so neither can be below 0").WithFix("notch tier --help"))
	}
	if r.configErr != nil {
		return nil, explain(r.configErr)
	}
	var planName string
	if r.options.Plan != "" {
		choices, err := r.choices()
		if err != nil {
			return nil, explain(err)
		}
		planName = choices[0].Name
	}
	a := tier.Score(tier.Size(request))
	return &TierResult{
		Reply: Reply{Next: []string{"notch next"}, Plan: planName},
		Score: a.Score, Tier: Tier(a.Tier), Model: r.config.For(planName).Models.Name(a.Tier), Escalated: Tier(a.Tier.Raised()),
		Points: TierPoints(a.Points), Keywords: append([]string{}, a.Keywords...),
	}, nil
}

func assess(task *plan.Task) tier.Assessment {
	return tier.Assess(task.Title, task.Files, task.Architecture())
}
