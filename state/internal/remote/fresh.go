package remote

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/store"
)

// WithFreshClaims returns the plan with the remote's claims as they are now. Offline it says that they may be old.
func WithFreshClaims(ctx context.Context, s *store.Snapshot) (*store.Snapshot, error) {
	if !s.Shared() {
		return s, nil
	}
	head, err := s.Repo.HomeHead(ctx)
	if err != nil {
		return nil, err
	}
	_, err = s.Link().Refresh(ctx, head.Branch)
	if err != nil && reply.Explain(err).Code == errcode.RemoteUnreachable {
		s.Note("%s cannot be reached, so other clones may hold tasks that this one does not know of.",
			s.Settings.Remote)
		return s, nil
	}
	if err != nil {
		return nil, err
	}
	return s.Reload()
}

// HeldElsewhere names each task that another clone holds, with its holder.
// That includes one which is done, blocked or missing in this clone's plan.
func HeldElsewhere(s *store.Snapshot) []string {
	ids := slices.Clone(s.ClaimedElsewhere)
	for _, ref := range slices.Sorted(maps.Keys(s.Claims.Seen)) {
		name, inPlan := strings.CutPrefix(ref, s.ClaimRef(""))
		if id := plan.ID(name); inPlan && id.Valid() && !slices.Contains(ids, id) && !hasItsLanding(s, id) {
			ids = append(ids, id)
		}
	}
	held := make([]string, len(ids))
	for i, id := range ids {
		held[i] = fmt.Sprintf("%s (%s, in another clone)", id, s.HolderElsewhere(id))
	}
	return held
}
