package git

import (
	"context"
	"fmt"
	"strings"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/state/errcode"
)

// Version returns git's version, such as "2.39.5". It also returns an error if git is too old for `merge-tree
// --write-tree`, which landing needs.
func (c Checkout) Version(ctx context.Context) (string, error) {
	line, err := c.Command("version").Line(ctx)
	if err != nil {
		return "", err
	}
	version := strings.TrimPrefix(line, "git version ")
	var major, minor int
	if _, err := fmt.Sscanf(version, "%d.%d", &major, &minor); err != nil || major*1000+minor < 2038 {
		return version, fault.BadInput(errcode.OldGit, "notch needs git 2.38 or later; this is %q", line).
			WithFix(UpgradeFix)
	}
	return version, nil
}

// UpgradeFix is the fix for a git that is missing or too old.
const UpgradeFix = "install git 2.38 or later, and put it first on PATH"
