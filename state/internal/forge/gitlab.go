package forge

import (
	"context"
	"net/url"
	"strconv"

	"github.com/notch/notch/internal/shell"
)

// gitLab is reached through glab.
type gitLab struct {
	runner
	base, head project
}

func (p project) webAddress() string { return "https://" + p.host + "/" + p.path }

func glabCall(words ...string) call {
	return call{
		name: "`glab " + words[0] + " " + words[1] + "`", line: "glab " + shell.Join(words...),
		env: []string{"GLAB_NO_PROMPT=true", "GLAB_CHECK_UPDATE=false", "NO_COLOR=1"},
	}
}

// call passes the description, if there is one, as an argument: glab reads none from a file.
func (g gitLab) call(description, verb string, args ...string) call {
	words := append([]string{"mr", verb}, args...)
	c := glabCall(append(words, "--repo", g.base.webAddress())...)
	if description != "" {
		c.input = description
		c.line += ` --description "$(cat)"`
	}
	return c
}

// gitLabMerge is one entry of `glab mr list --output json`.
type gitLabMerge struct {
	Number int    `json:"iid"`
	URL    string `json:"web_url"`
	Body   string `json:"description"`
	Base   string `json:"target_branch"`
	Draft  bool   `json:"draft"`
	Source int64  `json:"source_project_id"`
	Target int64  `json:"target_project_id"`
}

// GitLab gives at most perPage entries at once, and glab asks for one page.
const (
	perPage   = 100
	mostPages = 20
)

// Find goes by the project too: --source-branch matches a branch of that name in anybody's fork.
func (g gitLab) Find(ctx context.Context, request Request) (PullRequest, error) {
	fork, err := g.forkID(ctx)
	if err != nil {
		return PullRequest{}, err
	}
	var open []PullRequest
	for page := 1; page <= mostPages; page++ {
		listed, err := runJSON[[]gitLabMerge](ctx, g.runner, g.call("", "list", "--source-branch", request.Branch,
			"--output", "json", "--per-page", strconv.Itoa(perPage), "--page", strconv.Itoa(page)))
		if err != nil {
			return PullRequest{}, err
		}
		for _, mr := range listed {
			if mr.Source == fork || fork == 0 && mr.Source == mr.Target {
				open = append(open, PullRequest{
					Number: mr.Number, URL: mr.URL, Body: mr.Body, Base: mr.Base, Draft: mr.Draft,
				})
			}
		}
		if len(listed) < perPage {
			break
		}
	}
	return preferred(open, request.Base), nil
}

// forkID returns the ID of the project that has the branch, or 0 if that is the base's.
func (g gitLab) forkID(ctx context.Context) (int64, error) {
	if g.head == g.base {
		return 0, nil
	}
	type entry struct {
		ID int64 `json:"id"`
	}
	fork, err := runJSON[entry](ctx, g.runner,
		glabCall("api", "projects/"+url.PathEscape(g.head.path), "--hostname", g.head.host))
	return fork.ID, err
}

func (g gitLab) Open(ctx context.Context, request Request, wanted PullRequest) (string, error) {
	args := []string{
		"--source-branch", request.Branch, "--target-branch", request.Base, "--title", request.Title, "--yes",
		"--head", g.head.webAddress(),
	}
	if wanted.Draft {
		args = append(args, "--draft")
	}
	out, err := g.run(ctx, g.call(wanted.Body, "create", args...))
	return lastURL(out), err
}

func (g gitLab) Update(ctx context.Context, found, wanted PullRequest) error {
	if found == wanted {
		return nil
	}
	args := []string{strconv.Itoa(found.Number), "--yes"}
	switch {
	case wanted.Draft && !found.Draft:
		args = append(args, "--draft")
	case found.Draft && !wanted.Draft:
		args = append(args, "--ready")
	}
	if found.Base != wanted.Base {
		args = append(args, "--target-branch", wanted.Base)
	}
	_, err := g.run(ctx, g.call(wanted.Body, "update", args...))
	return err
}
