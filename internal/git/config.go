package git

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
)

// Settings are the values of one config file, by key. Sections and names are in lower case.
type Settings map[string][]string

// Files returns the repository's config file and the checkout's own, whether or not they exist.
func (g Config) Files() []string {
	return []string{filepath.Join(g.in.CommonDir, "config"), filepath.Join(g.in.GitDir, "config.worktree")}
}

// Parse reads the text of a config file. It follows no include.
func (g Config) Parse(ctx context.Context, text []byte) (Settings, error) {
	records, err := g.in.Command("config", "--file", "-", "--list", "-z").input(string(text)).Records(ctx)
	if err != nil {
		return nil, err
	}
	settings := Settings{}
	for _, record := range records {
		key, value, hasValue := strings.Cut(record, "\n")
		if !hasValue {
			value = "true"
		}
		settings[key] = append(settings[key], value)
	}
	return settings, nil
}

// Differences returns the keys whose values are not the same in both, in order.
func (s Settings) Differences(other Settings) []string {
	var keys []string
	for _, side := range []Settings{s, other} {
		for key := range side {
			if !slices.Equal(s[key], other[key]) {
				keys = append(keys, key)
			}
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// SetInFile gives a key of a config file exactly these values, which may be none.
func (g Config) SetInFile(ctx context.Context, file, key string, values []string) error {
	const noSuchKey = 5
	err := g.in.Command("config", "--file", file, "--unset-all", "--", key).Run(ctx)
	if failed, ok := errors.AsType[*Error](err); err != nil && (!ok || failed.Exit != noSuchKey) {
		return err
	}
	for _, value := range values {
		if err := g.in.Command("config", "--file", file, "--add", "--", key, value).Run(ctx); err != nil {
			return err
		}
	}
	return nil
}
