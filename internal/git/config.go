package git

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/state/errcode"
)

// Config reads and changes git's configuration.
type Config struct{ in Checkout }

// Config returns the configuration that applies in this checkout.
func (c Checkout) Config() Config { return Config{c} }

// Get returns the value of a key, or "" when it is not set.
func (g Config) Get(ctx context.Context, key string, options ...string) (string, error) {
	value, err := g.in.Command("config").With(options...).With("--get", key).Line(ctx)
	if exitedWithOne(err) {
		return "", nil
	}
	return value, err
}

// UserName returns the name under which git would record a commit.
func (g Config) UserName(ctx context.Context) (string, error) {
	if name, err := g.Get(ctx, "user.name"); name != "" || err != nil {
		return name, err
	}
	ident, err := g.in.Command("var", "GIT_AUTHOR_IDENT").Line(ctx)
	if err != nil {
		return "", fault.BadInput(errcode.NoIdentity, "git does not know who you are, so notch cannot commit").
			WithFix("git config user.name NAME && git config user.email EMAIL")
	}
	name, _, _ := strings.Cut(ident, " <")
	return name, nil
}

// HooksPath returns core.hooksPath, or "" when git runs the hooks in its own folder.
func (g Config) HooksPath(ctx context.Context) (string, error) {
	return g.Get(ctx, "core.hooksPath", "--type=path")
}

// SetsHooksPath reports whether core.hooksPath is set at all. An empty value turns every hook off, and HooksPath cannot
// tell that from an unset one.
func (g Config) SetsHooksPath(ctx context.Context) bool {
	return g.in.Command("config", "--get", "core.hooksPath").Run(ctx) == nil
}

// CleanFilter returns the name of the filter that git puts a file through when it is added, or "".
// A filter that .gitattributes names and the configuration lacks does nothing, so it is none.
func (g Config) CleanFilter(ctx context.Context, path string) (string, error) {
	records, err := g.in.Command("check-attr", "-z", "filter", "--", path).Records(ctx)
	if err != nil || len(records) != 3 {
		return "", err
	}
	name := records[2]
	if name == "unspecified" || name == "unset" {
		return "", nil
	}
	for _, key := range []string{"clean", "process"} {
		command, err := g.Get(ctx, "filter."+name+"."+key)
		if err != nil || command != "" {
			return name, err
		}
	}
	return "", nil
}

// Files returns the repository's config file and the checkout's own, whether or not they exist.
func (g Config) Files() []string {
	return []string{filepath.Join(g.in.CommonDir, "config"), filepath.Join(g.in.GitDir, "config.worktree")}
}

// Settings are the values of one config file, by key. Sections and names are in lower case.
type Settings map[string][]string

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
	if err != nil && !exitedWith(err, noSuchKey) {
		return err
	}
	for _, value := range values {
		if err := g.in.Command("config", "--file", file, "--add", "--", key, value).Run(ctx); err != nil {
			return err
		}
	}
	return nil
}
