package forge

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/process"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
)

// patience is how long one call of a forge's program may take.
const patience = 2 * time.Minute

type runner struct{ dir, again string }

// call is one shell command. name is how error messages refer to it.
type call struct {
	name, line, input string
	env               []string
}

// run returns what the call prints on stdout. It has no terminal, so it can ask for nothing.
func (r runner) run(ctx context.Context, c call) (string, error) {
	folder, err := os.MkdirTemp("", "notch-forge-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(folder)
	input, output := filepath.Join(folder, "input"), filepath.Join(folder, "output")
	if err := os.WriteFile(input, []byte(c.input), 0o600); err != nil {
		return "", err
	}
	var stderr strings.Builder
	ending, err := process.Run(ctx, process.Spec{
		Command: fmt.Sprintf("exec <%s >%s; %s", shell.Quote(input), shell.Quote(output), c.line),
		Dir:     r.dir, Env: append(git.Environ(), c.env...), Timeout: patience,
	}, &stderr)
	if err != nil {
		return "", err
	}
	stdout, err := os.ReadFile(output)
	switch {
	case ending.TimedOut:
		return "", r.failure(c.name+" gave no answer in "+patience.String(), stderr.String())
	case ending.Exit != 0:
		what := fmt.Sprintf("%s ended with exit status %d", c.name, ending.Exit)
		return "", r.failure(what, string(stdout)+"\n"+stderr.String())
	}
	return string(stdout), err
}

// runJSON decodes what the call prints.
func runJSON[T any](ctx context.Context, r runner, c call) (value T, err error) {
	out, err := r.run(ctx, c)
	if err == nil && json.Unmarshal([]byte(out), &value) != nil {
		err = r.failure(c.name+" printed something other than the JSON that it was asked for", out)
	}
	return value, err
}

func (r runner) failure(what, said string) error {
	said = prose.LastLines(strings.TrimSpace(prose.WithoutEscapes(said)), 12)
	said = strings.ToValidUTF8(said[max(len(said)-2000, 0):], "")
	if said != "" {
		said = " It says:\n" + said
	}
	return fault.Refused(errcode.ForgeFailed, "the branch is pushed, but its pull request is not up to date: %s.%s",
		what, said).WithFix("%s", r.again)
}

// lastURL returns the last URL in a program's output, or "". It prefers one that is on a line by itself.
func lastURL(output string) string {
	const address = `(https?://[^\s"'<>]*[^\s"'<>.,;:)])`
	for _, pattern := range []string{`(?m)^\s*` + address + `\s*$`, address} {
		if all := regexp.MustCompile(pattern).FindAllStringSubmatch(prose.WithoutEscapes(output), -1); all != nil {
			return all[len(all)-1][1]
		}
	}
	return ""
}
