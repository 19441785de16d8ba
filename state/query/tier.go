package query

import (
	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store/lookup"
	"github.com/notch/notch/state/internal/tier"
)

// TierRequest describes a task that need not be in any plan.
type TierRequest struct {
	Title          string
	Files, Domains int
	// Architecture says that the task changes the architecture.
	Architecture bool
}

// TierResult says how hard a task is, and which model it asks for.
type TierResult struct {
	reply.Reply
	Score int        `json:"score"`
	Tier  reply.Tier `json:"tier"`
	// Model is the tier's model in notch.toml, or else the tier's own name.
	Model string `json:"model"`
	// Escalated is the tier that a failed review raises the task to.
	Escalated reply.Tier `json:"escalated_tier"`
	Points    TierPoints `json:"points"`
	Keywords  []string   `json:"keywords"`
}

// TierPoints are the parts of a score.
type TierPoints struct {
	Files        int `json:"files"`
	Domains      int `json:"domains"`
	Architecture int `json:"architecture"`
	Keywords     int `json:"keywords"`
}

// Tier scores a task. It needs no repository; a plan that is named may override the models.
func Tier(r *repo.Repo, request TierRequest) (*TierResult, error) {
	if request.Files < 0 || request.Domains < 0 {
		refusal := fault.BadInput(errcode.Usage, "--files and --domains are counts, so neither can be below 0").
			WithFix("notch tier --help")
		return nil, reply.Explain(refusal)
	}
	if r.ConfigErr != nil {
		return nil, reply.Explain(r.ConfigErr)
	}
	var planName string
	if r.Options.Plan != "" {
		choices, err := lookup.Choices(r)
		if err != nil {
			return nil, reply.Explain(err)
		}
		planName = choices[0].Name
	}
	a := tier.Score(tier.Size(request))
	return &TierResult{
		Reply: reply.Reply{Next: []string{"notch next"}, Plan: planName},
		Score: a.Score, Tier: reply.Tier(a.Tier), Model: r.Config.For(planName).Models.Name(a.Tier),
		Escalated: reply.Tier(a.Tier.Raised()), Points: TierPoints(a.Points),
		Keywords: append([]string{}, a.Keywords...),
	}, nil
}
