package verdict

import (
	"context"
	"slices"

	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/record"
	"github.com/notch/notch/state/internal/store"
)

func WriteFinalRound(tx *store.Transaction) error {
	s := tx.Snapshot
	round := policy.LastFinalRound(s)
	tx.Create(policy.FinalRoundPath(s, round), record.FinalRound(s.Name, round))
	return tx.Rewrite(s.GatePath(), record.Gate(s.Name, s.PlanState))
}

// OwesFinalHandBack reports whether the final review has yet to open the tasks that it names. The gate is voided last.
func OwesFinalHandBack(s *store.Snapshot) bool {
	judged := s.PlanState.Judged
	return judged != nil && !judged.Verdict.Passes() && judged.Verdict != flow.Escalate && s.Workflow.GateReview != nil
}

func HandBackFinal(ctx context.Context, tx *store.Transaction) error {
	s := tx.Snapshot
	if err := WriteFinalRound(tx); err != nil {
		return err
	}
	round := policy.LastFinalRound(s)
	var opened []plan.ID
	for _, task := range slices.Clone(s.Plan.Tasks) {
		own := slices.DeleteFunc(round.Open(), func(f flow.Finding) bool { return f.Tag != string(task.ID) })
		if len(own) == 0 {
			continue
		}
		if _, err := sendBack(ctx, tx, task.ID, flow.Event{Reason: "the final review ended in " + round.Word(), Findings: own}); err != nil {
			return err
		}
		opened = append(opened, task.ID)
	}
	s.Note("Opened again: %s. The gate and its review follow once they have landed.", prose.SomeOf(opened))
	if err := tx.RecordPlan(flow.Event{Kind: flow.Voided}); err != nil {
		return err
	}
	return tx.CommitAs(ctx, "final review %s: %s", s.Name, round.Word())
}
