package forge

import (
	"context"
	"strconv"
)

// command is pr.command. It is called alike for a pull request that is new and for one that is open.
type command struct {
	runner
	line string
}

func (command) Find(context.Context, Request) (PullRequest, error) { return PullRequest{}, nil }

func (c command) Open(ctx context.Context, request Request, wanted PullRequest) (string, error) {
	out, err := c.run(ctx, call{name: "pr.command", line: c.line, input: wanted.Body, env: []string{
		"NOTCH_BRANCH=" + request.Branch, "NOTCH_BASE=" + request.Base, "NOTCH_TITLE=" + request.Title,
		"NOTCH_PR_DRAFT=" + strconv.FormatBool(wanted.Draft),
	}})
	return lastURL(out), err
}

// Update is never needed, since Find finds nothing.
func (command) Update(context.Context, PullRequest, PullRequest) error { return nil }
