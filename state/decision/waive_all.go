package decision

import (
	"context"
	"slices"
	"strings"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/describe"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/store/lookup"
	"github.com/notch/notch/state/internal/transition"
)

// WaiveAll excuses one check for every task of the plan whose base also fails it, so the waiver stops applying once the
// check is fixed. A task that relies on it lands as waived.
func WaiveAll(ctx context.Context, r *repo.Repo, request WaiveRequest) (*reply.Reply, error) {
	return lookup.OnPlan(r, func(s *store.Snapshot) (*reply.Reply, error) {
		gate, err := checkGate(s, request)
		if err != nil {
			return nil, err
		}
		s, err = transition.Run(ctx, s, func(tx *store.Transaction) error {
			if tx.Snapshot.PlanState.Excused[gate].Reason != request.Reason {
				e := flow.Event{Kind: flow.WaivedAll, Gate: gate, Reason: request.Reason}
				if err := tx.RecordPlan(e); err != nil {
					return err
				}
			}
			return tx.CommitAs(ctx, "waive %s: %s", s.Name, gate)
		})
		if err != nil {
			return nil, err
		}
		s.Note("Gate %s is waived for each task of %s whose base fails it too.", gate, s.Name)
		return &reply.Reply{Next: describe.Next(s).Next[:1]}, nil
	})
}

// checkGate returns the gate of the check that the request names.
func checkGate(s *store.Snapshot, request WaiveRequest) (workflow.Gate, error) {
	const fix = "notch waive --gate GATE --all --reason REASON"
	if request.Gate == "" || strings.TrimSpace(request.Reason) == "" {
		return "", fault.BadInput(errcode.Usage, "waive needs the gate that a refusal named, and a reason").WithFix(fix)
	}
	var gates []workflow.Gate
	for _, c := range policy.ProvingChecks(s.Settings) {
		gates = append(gates, s.Workflow.GateOf(c.Name))
	}
	if !slices.Contains(gates, workflow.Gate(request.Gate)) {
		return "", fault.BadInput(errcode.UnknownGate,
			"--all waives a check of notch.toml, and %q is none. These are: %s",
			request.Gate, prose.SomeOf(gates)).WithFix(fix)
	}
	return workflow.Gate(request.Gate), nil
}
