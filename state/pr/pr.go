// Package pr owns `notch pr`. Package share gets the branch ready and pushes it; this one shows its proof in the
// branch's pull request.
package pr

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/git/remotes"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/audit"
	"github.com/notch/notch/state/internal/forge"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/store/lookup"
	"github.com/notch/notch/state/share"
)

// Request opens or updates the pull request of the branch that is checked out.
type Request struct {
	// Base is a branch of the remote, or REMOTE/BRANCH from a fork. When empty, it is the one that the branch had
	// last time, or else the remote's default branch.
	Base string
	// Remote is "" for the one that notch.toml names, or else origin.
	Remote string
	// Draft asks for a draft even though the plan is complete.
	Draft bool
	// DryRun moves no ref, runs no check and asks no forge. It writes the body beside the real one.
	DryRun bool
	// Yield names tasks whose journals give way to the remote's, where the two have diverged.
	Yield []reply.TaskID
}

// Result is the state of the pull request after Run.
type Result struct {
	reply.Reply
	Remote string `json:"remote"`
	Branch string `json:"branch"`
	Base   string `json:"base"`
	// URL is empty where there is no forge to ask. It and BodyFile are empty where there is nothing to propose.
	URL      string `json:"url"`
	BodyFile string `json:"body_file"`
	// Pushed is true if this run moved the remote's branch, and Merged if it found the branch's work in the base.
	Pushed bool `json:"pushed"`
	Merged bool `json:"merged"`
	Draft  bool `json:"draft"`
	DryRun bool `json:"dry_run,omitempty"`
	// Freed holds the tasks whose claims were given back.
	Freed  []reply.TaskID `json:"freed"`
	Checks []reply.Check  `json:"checks,omitempty"`
}

// forgeLock keeps two runs from each opening a pull request.
const forgeLock repo.LockName = "forge"

// Begin moves a checkout that is on the base to the plan's own branch, for work that is to end in a pull request.
// It pushes nothing.
func Begin(ctx context.Context, r *repo.Repo) (*reply.Reply, error) {
	proposal, err := share.Propose(ctx, r, share.ProposeRequest{Early: true, Again: Request{}.command(r)})
	if err != nil {
		return nil, err
	}
	return &proposal.Reply, nil
}

// RequireRemote refuses a clone that has no remote to push to, or cannot reach it.
func RequireRemote(ctx context.Context, r *repo.Repo) error {
	if _, err := remotes.Named(r.Home, share.UsualRemote).Default(ctx); err != nil {
		return reply.Explain(err)
	}
	return nil
}

// Run takes the branch from landed tasks to an open pull request, and after a merge onto the new base.
// It is safe to repeat, and finishes what an earlier run left undone.
func Run(ctx context.Context, r *repo.Repo, request Request) (*Result, error) {
	// A plan that is named wrongly is refused before anything moves.
	if r.Options.Plan != "" {
		if _, err := lookup.Choose(r); err != nil {
			return nil, reply.Explain(err)
		}
	}
	proposal, err := share.Propose(ctx, r, share.ProposeRequest{
		Base: request.Base, Remote: request.Remote, DryRun: request.DryRun, Yield: request.Yield,
		Again: request.command(r),
	})
	if err != nil {
		return nil, err
	}
	p := &publishing{request: request, proposal: proposal, Result: Result{
		Reply: proposal.Reply, Remote: proposal.Remote, Branch: proposal.Branch, Base: proposal.Base.Branch,
		Pushed: proposal.Pushed > 0, Merged: proposal.Merged, DryRun: request.DryRun,
		Freed: proposal.Freed, Checks: proposal.Checks,
	}}
	if err := p.run(ctx, r); err != nil {
		e := reply.Explain(err)
		e.Details.Notes = p.Notes
		return nil, e
	}
	return &p.Result, nil
}

// command returns the command that makes the request for real.
func (request Request) command(r *repo.Repo) string {
	words := []string{"notch", "pr"}
	flags := [][]string{{"--base", request.Base}, {"--remote", request.Remote}, {"--plan", r.Options.Plan}}
	for _, flag := range flags {
		if flag[1] != "" {
			words = append(words, flag...)
		}
	}
	if request.Draft {
		words = append(words, "--draft")
	}
	return shell.Join(words...)
}

// publishing is the part of one run that follows the push.
type publishing struct {
	Result
	request  Request
	proposal *share.Proposal
	repo     *repo.Repo
	audit    *audit.AuditResult
	// plans holds the plans that the branch changes, as they are in home.
	plans []*store.Snapshot
}

func (p *publishing) run(ctx context.Context, r *repo.Repo) (err error) {
	again := p.request.command(r)
	if p.DryRun {
		p.Next = []string{again}
	}
	if r.Home.Commits().Contains(ctx, p.proposal.BaseTip, p.proposal.Tip) {
		return nil
	}
	// The merge may have brought another notch.toml, and the pull request has the work of every plan.
	options := r.Options
	options.Plan, options.Dir = "", r.Home.Root
	p.repo, err = repo.Open(options)
	if err != nil {
		return err
	}
	if err := p.judge(ctx); err != nil {
		return err
	}
	unlock, err := p.repo.Lock(ctx, forgeLock)
	if err != nil {
		return err
	}
	defer unlock()
	text, err := p.writeBody()
	if err != nil || p.DryRun {
		return err
	}
	return p.tellForge(ctx, text, again)
}

// judge reads the proof from the commit that was pushed, as the required check will.
func (p *publishing) judge(ctx context.Context) (err error) {
	span := string(p.proposal.BaseTip) + ".." + string(p.proposal.Tip)
	p.audit, err = audit.Run(ctx, p.repo, audit.AuditRequest{Range: span, WithProof: true})
	if err != nil {
		return err
	}
	if failure := p.audit.Failure; failure != nil {
		short := p.proposal.BaseTip.Short() + ".." + p.proposal.Tip.Short()
		p.note("The required check will fail, for %s. `notch audit %s` says what to do.", failure.Message, short)
	}
	choices, _ := lookup.Choices(p.repo) // with every plan archived there is none
	for _, choice := range choices {
		if !slices.Contains(p.audit.Moved, choice.File) && len(choices) > 1 {
			continue
		}
		s, err := store.Load(p.repo, choice)
		if err != nil {
			return err
		}
		p.plans = append(p.plans, s)
	}
	isOpen := func(s *store.Snapshot) bool { return !s.Complete() }
	p.Draft = p.request.Draft || slices.ContainsFunc(p.plans, isOpen)
	return nil
}

func (p *publishing) note(format string, args ...any) {
	p.Notes = append(p.Notes, fmt.Sprintf(format, args...))
}

// writeBody brings the body's file up to date, and keeps what the user has written there outside the marked part.
func (p *publishing) writeBody() (string, error) {
	name := fmt.Sprintf("body-%.4x", sha256.Sum256([]byte(p.Branch)))
	p.BodyFile = p.repo.Private("pr", name+".md")
	old, err := os.ReadFile(p.BodyFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	if p.DryRun {
		p.BodyFile = p.repo.Private("pr", name+"-dry-run.md")
	}
	if err := os.MkdirAll(filepath.Dir(p.BodyFile), 0o777); err != nil {
		return "", err
	}
	text := parseBody(string(old)).with(p.audit.Proof, p.Draft)
	return text, disk.Replace(p.BodyFile, []byte(text))
}

// tellForge opens the pull request with that body, or updates the one that is open.
func (p *publishing) tellForge(ctx context.Context, text, again string) error {
	host, err := p.chooseForge(ctx, again)
	if host == nil {
		return err
	}
	request := forge.Request{Branch: p.Branch, Base: p.Base, Title: p.title()}
	found, err := host.Find(ctx, request)
	if err != nil {
		return err
	}
	if found.Number == 0 {
		p.URL, err = host.Open(ctx, request, forge.PullRequest{Body: text, Draft: p.Draft})
		if err == nil && p.URL == "" {
			p.note("The command that opens the pull request printed no URL.")
		}
		return err
	}
	old := parseBody(found.Body)
	wanted := found
	wanted.Body = old.with(p.audit.Proof, p.Draft)
	// Keep a draft state that a person has set, until the plan's completeness changes.
	if p.request.Draft || old.begin != beginMark(p.Draft) {
		wanted.Draft = p.Draft
	}
	if p.request.Base != "" {
		wanted.Base = p.Base
	} else if found.Base != "" && found.Base != p.Base {
		p.note("The pull request is into %s. To bring that branch in, name it with --base.", found.Base)
	}
	p.URL, p.Draft = found.URL, wanted.Draft
	return host.Update(ctx, found, wanted)
}

// chooseForge returns the forge to use. If there is none, it returns nil and notes how to open the pull request by
// hand.
func (p *publishing) chooseForge(ctx context.Context, again string) (_ forge.Forge, err error) {
	choice := forge.Choice{Dir: p.repo.Home.Root, Again: again, Command: p.repo.Config.For("").PRCommand}
	if len(p.plans) > 0 {
		choice.Command = p.plans[0].Settings.PRCommand
	}
	choice.BranchURL, err = remotes.Named(p.repo.Home, p.Remote).URL(ctx)
	if err != nil {
		return nil, err
	}
	choice.BaseURL, err = remotes.Named(p.repo.Home, p.proposal.Base.Remote).URL(ctx)
	if err != nil {
		return nil, err
	}
	host, missing := forge.Choose(choice)
	if host == nil {
		way := "set pr.command in notch.toml"
		if missing != "" {
			way = "install " + missing
		}
		p.note("Open the pull request yourself, with the body in %s. For notch to do that, %s.", p.BodyFile, way)
	}
	return host, nil
}

// title names the plans, without characters that a forge would interpret, since a squash merge makes the title a
// commit's subject.
func (p *publishing) title() string {
	var names []string
	for _, moved := range p.audit.Proof.Plans {
		names = append(names, moved.Name)
	}
	if len(names) == 0 {
		names = []string{p.Branch}
	}
	plain := regexp.MustCompile(`[^\pL\pN,._/-]+`).ReplaceAllString(strings.Join(names[:min(len(names), 3)], ", "), " ")
	letters := []rune("Work on " + strings.TrimSpace(plain))
	return string(letters[:min(len(letters), 200)])
}
