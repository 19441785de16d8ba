package driver

import (
	"os"

	"github.com/notch/notch/cmd/internal/driver/preset"
	"github.com/notch/notch/state"
)

// conversation is a host's session that a retry can resume, so that the agent need not read everything again. A nil
// conversation is never resumed.
type conversation struct {
	name, model string
	// total is the usage so far, from a host that counts a conversation as a whole.
	total state.Usage
	// folder is reused by every call: a resumed sandbox still refers to the first call's folder, and fails if that is
	// gone.
	folder string
}

// emptyFolder returns a folder for one call, and what to do after it.
// It lies outside .git, where a host's sandbox would not let the agent write.
func (c *conversation) emptyFolder() (folder string, release func(), err error) {
	folder, err = os.MkdirTemp("", "notch-agent-")
	switch {
	case err != nil:
		return "", nil, err
	case c == nil:
		return folder, func() { _ = os.RemoveAll(folder) }, nil
	case c.folder == "":
		c.folder = folder
		return folder, func() {}, nil
	}
	c.end()
	return c.folder, func() {}, os.Rename(folder, c.folder)
}

func (c *conversation) end() { _ = os.RemoveAll(c.folder) }

// remember records the session for a retry. It forgets one in which the agent crashed, since a context that overflowed
// would overflow again.
func (c *conversation) remember(run *agentRun, trouble preset.Trouble) {
	switch {
	case c == nil:
	case run.crashed() && trouble != preset.Passing:
		*c = conversation{folder: c.folder}
	case !run.crashed() || run.changed || run.used.Tokens() > 0:
		c.name, c.model = run.report.Conversation, run.model
		if run.report.Usage.Known() {
			c.total = run.report.Usage
		}
	}
}
