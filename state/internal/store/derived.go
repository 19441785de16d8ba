package store

import (
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store/writes"
)

// WithoutPlan returns a snapshot for a command that is not about a plan, but needs settings, notes and a folder under
// the git directory. name is used as the plan's name.
func WithoutPlan(r *repo.Repo, name string, settings config.Settings) *Snapshot {
	s := Unread(r, Choice{Location: plan.Locate(name + ".md")})
	s.Settings = settings
	s.Workflow = &workflow.Workflow{Worktrees: true}
	return s
}

// WorkflowFor returns the workflow that a plan with this text would run, were it written there.
func WorkflowFor(r *repo.Repo, location plan.Location, text []byte) (*workflow.Workflow, error) {
	s := Unread(r, Choice{Location: location})
	if err := s.setText(text); err != nil {
		return nil, err
	}
	return s.chooseWorkflow()
}

// NotingTo returns a copy of the snapshot that adds its notes to other's.
func (s Snapshot) NotingTo(other *Snapshot) *Snapshot {
	s.Notes = other.Notes
	return &s
}

// WithSeenClaims returns a copy of the snapshot with the remote's claims as of the most recent fetch.
func (s Snapshot) WithSeenClaims() *Snapshot {
	s.Claims.Seen = s.Link().LastSeen()
	return &s
}

// Rewrite gives the plan's file new text outside any transaction, and returns the snapshot with that text.
// The caller holds the state lock, if there is a repository.
func (s Snapshot) Rewrite(text []byte) (*Snapshot, error) {
	if err := s.Repo.RequireNoLink(s.File); err != nil {
		return nil, err
	}
	if _, err := (writes.Replacement{Name: s.File, Old: s.OnDisk, Data: text}).Perform(s.Repo); err != nil {
		return nil, err
	}
	return &s, s.setText(text)
}
