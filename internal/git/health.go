package git

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/state/errcode"
)

const UpgradeFix = "install git 2.38 or later, and put it first on PATH"

// Version returns git's version, such as "2.39.5". With it comes an error for a git without `merge-tree --write-tree`, which landing needs.
func (c Checkout) Version(ctx context.Context) (string, error) {
	line, err := c.Command("version").Line(ctx)
	if err != nil {
		return "", err
	}
	version := strings.TrimPrefix(line, "git version ")
	var major, minor int
	if _, err := fmt.Sscanf(version, "%d.%d", &major, &minor); err != nil || major*1000+minor < 2038 {
		return version, fault.BadInput(errcode.OldGit, "notch needs git 2.38 or later; this is %q", line).WithFix(UpgradeFix)
	}
	return version, nil
}

// IndexLocked returns the refusal that a command which needs the index would meet, or nil.
func (c Checkout) IndexLocked() error { return c.locked(nil) }

// LastTime returns when HEAD's commit was made.
func (h Commits) LastTime(ctx context.Context) (time.Time, error) {
	line, err := h.in.Command("rev-list", "-1", "--no-commit-header", "--format=%ct", "HEAD", "--").Line(ctx)
	if err != nil {
		return time.Time{}, err
	}
	seconds, err := strconv.ParseInt(line, 10, 64)
	return time.Unix(seconds, 0), err
}
