// Package forge owns the opening and updating of a pull request: through gh, glab, or a command of the user's.
package forge

import (
	"context"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/notch/notch/internal/process"
)

// Request names a pull request by its branches.
type Request struct {
	Branch, Base, Title string
}

// PullRequest is one that is open, or is to be.
type PullRequest struct {
	// Number is 0 until the forge has given it one.
	Number          int
	URL, Body, Base string
	Draft           bool
}

// Forge is a host of pull requests.
type Forge interface {
	// Find returns the branch's open pull request, or a zero one.
	Find(ctx context.Context, request Request) (PullRequest, error)
	// Open returns the URL of a new pull request.
	Open(ctx context.Context, request Request, wanted PullRequest) (string, error)
	// Update changes the body, the base and the draft state, where they differ.
	Update(ctx context.Context, found, wanted PullRequest) error
}

// Choice is what decides on a forge.
type Choice struct {
	// BaseURL and BranchURL are the addresses of the remotes that have the two. They differ for a fork.
	BaseURL, BranchURL string
	// Command is pr.command, or "".
	Command string
	// Dir is where programs run, and Again the command that a failure names as its fix.
	Dir, Again string
}

// Choose returns the forge to use. If there is none, missing names the program to install, if any would help.
func Choose(c Choice) (_ Forge, missing string) {
	base, head := parseProject(c.BaseURL), parseProject(c.BranchURL)
	runner := runner{dir: c.Dir, again: c.Again}
	var hosted Forge
	switch {
	case base.isOn("github", "GH_HOST") || strings.HasSuffix(base.host, ".ghe.com"):
		hosted, missing = gitHub{runner: runner, base: base, head: head}, "gh"
	case base.isOn("gitlab", "GITLAB_HOST"):
		hosted, missing = gitLab{runner: runner, base: base, head: head}, "glab"
	}
	if _, found := process.Find(missing); found {
		return hosted, ""
	}
	if c.Command != "" {
		return command{runner: runner, line: c.Command}, ""
	}
	return nil, missing
}

// project is a repository on a forge. It is zero for a remote that is a folder.
type project struct{ host, path string }

// parseProject reads a URL or an scp-like address. It drops the user, the password and the port.
func parseProject(address string) project {
	var p project
	scpLike := regexp.MustCompile(`^(?:[^@/]+@)?([^:/]+):([^/].*|/[^/].*)$`)
	if parsed, err := url.Parse(address); err == nil && parsed.Host != "" {
		p = project{parsed.Hostname(), parsed.Path}
	} else if parts := scpLike.FindStringSubmatch(address); parts != nil {
		p = project{parts[1], parts[2]}
	}
	p.host = strings.ToLower(p.host)
	p.path = strings.TrimSuffix(strings.Trim(p.path, "/"), ".git")
	// These are the hosts for ssh over port 443, and aliases such as github.com-work.
	public := regexp.MustCompile(`^(?:www\.|ssh\.|altssh\.)?(git(?:hub|lab)\.com)(?:-[\w-]+)?$`)
	if parts := public.FindStringSubmatch(p.host); parts != nil {
		p.host = parts[1]
	}
	return p
}

// isOn reports whether the host's name starts with the forge's, or the environment variable names the host.
func (p project) isOn(forge, variable string) bool {
	told := os.Getenv(variable)
	if !strings.Contains(told, "://") {
		told = "https://" + told
	}
	return strings.HasPrefix(p.host, forge+".") || p.host != "" && p.host == parseProject(told).host
}

func (p project) owner() string {
	owner, _, _ := strings.Cut(p.path, "/")
	return owner
}

// preferred returns, of a branch's open pull requests, the one into the base, or else the first.
func preferred(open []PullRequest, base string) PullRequest {
	if len(open) == 0 {
		return PullRequest{}
	}
	return open[max(0, slices.IndexFunc(open, func(pr PullRequest) bool { return pr.Base == base }))]
}
