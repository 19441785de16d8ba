package git

import (
	"context"
	"strconv"
	"strings"
)

// Recent returns at most that many of HEAD's newest commits. It leaves out merges,
// and each commit with a line that matches one of the basic regular expressions in skip.
func (h Commits) Recent(ctx context.Context, most int, skip ...string) ([]Node, error) {
	args := []string{"--ignore-missing", "--no-merges", "--basic-regexp", "--invert-grep"}
	for _, pattern := range skip {
		args = append(args, "--grep="+pattern)
	}
	return h.nodes(ctx, append(args, "--max-count="+strconv.Itoa(most), "HEAD")...)
}

// Messages returns the whole message of each commit that tip has and none of others has, merges aside.
func (h Commits) Messages(ctx context.Context, tip OID, others ...OID) ([]string, error) {
	command := h.in.Command("rev-list", "--no-commit-header", "--no-merges", "--encoding=UTF-8", "--format=%H%n%B%x00",
		string(tip))
	for _, other := range others {
		command = command.With("^" + string(other))
	}
	records, err := command.With("--").Records(ctx)
	var messages []string
	for _, record := range records {
		commit, message, _ := strings.Cut(strings.TrimLeft(record, "\n"), "\n")
		if commit != "" {
			messages = append(messages, strings.TrimSpace(message))
		}
	}
	return messages, err
}
