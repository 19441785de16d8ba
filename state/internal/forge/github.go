package forge

import (
	"context"
	"strconv"
	"strings"

	"github.com/notch/notch/internal/shell"
)

// gitHub is reached through gh.
type gitHub struct {
	runner
	base, head project
}

// call names the repository, which gh would otherwise guess from the remotes.
func (g gitHub) call(input, verb string, args ...string) call {
	words := append([]string{"gh", "pr", verb}, args...)
	return call{
		name: "`gh pr " + verb + "`", input: input,
		line: shell.Join(append(words, "--repo", g.base.host+"/"+g.base.path)...),
		env: []string{
			"GH_PROMPT_DISABLED=1", "GH_NO_UPDATE_NOTIFIER=1", "GH_FORCE_TTY=", "CLICOLOR_FORCE=0", "NO_COLOR=1",
		},
	}
}

// gitHubPull is one entry of `gh pr list --json`.
type gitHubPull struct {
	Number      int    `json:"number"`
	URL         string `json:"url"`
	Body        string `json:"body"`
	Base        string `json:"baseRefName"`
	Draft       bool   `json:"isDraft"`
	IsFromAFork bool   `json:"isCrossRepository"`
	Owner       struct {
		Login string `json:"login"`
	} `json:"headRepositoryOwner"`
}

// Find goes by the owner too: --head matches a branch of that name in anybody's fork. gh fetches the further pages.
func (g gitHub) Find(ctx context.Context, request Request) (PullRequest, error) {
	listed, err := runJSON[[]gitHubPull](ctx, g.runner, g.call("", "list",
		"--head", request.Branch, "--state", "open", "--limit", "1000",
		"--json", "number,url,body,baseRefName,isDraft,isCrossRepository,headRepositoryOwner"))
	var open []PullRequest
	for _, pr := range listed {
		ours := !pr.IsFromAFork
		if g.head != g.base {
			ours = pr.IsFromAFork && strings.EqualFold(pr.Owner.Login, g.head.owner())
		}
		if ours {
			open = append(open, PullRequest{
				Number: pr.Number, URL: pr.URL, Body: pr.Body, Base: pr.Base, Draft: pr.Draft,
			})
		}
	}
	return preferred(open, request.Base), err
}

// Open names the head, so that gh neither pushes nor forks.
func (g gitHub) Open(ctx context.Context, request Request, wanted PullRequest) (string, error) {
	head := request.Branch
	if g.head != g.base {
		head = g.head.owner() + ":" + head
	}
	args := []string{"--head", head, "--base", request.Base, "--title", request.Title, "--body-file", "-"}
	if wanted.Draft {
		out, err := g.run(ctx, g.call(wanted.Body, "create", append(args, "--draft")...))
		if !lacksDrafts(err) {
			return lastURL(out), err
		}
	}
	out, err := g.run(ctx, g.call(wanted.Body, "create", args...))
	return lastURL(out), err
}

// Update writes the body last, since that records the draft state which was asked for.
func (g gitHub) Update(ctx context.Context, found, wanted PullRequest) error {
	number := strconv.Itoa(found.Number)
	if found.Draft != wanted.Draft {
		args := []string{number}
		if wanted.Draft {
			args = append(args, "--undo")
		}
		if _, err := g.run(ctx, g.call("", "ready", args...)); err != nil && !lacksDrafts(err) {
			return err
		}
	}
	args := []string{number, "--body-file", "-"}
	if found.Base != wanted.Base {
		args = append(args, "--base", wanted.Base)
	} else if found.Body == wanted.Body {
		return nil
	}
	_, err := g.run(ctx, g.call(wanted.Body, "edit", args...))
	return err
}

// lacksDrafts reports whether gh failed because the repository's GitHub plan does not offer draft pull requests.
func lacksDrafts(err error) bool {
	return err != nil && strings.Contains(strings.ToLower(err.Error()), "draft pull requests are not supported")
}
