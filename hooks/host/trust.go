package host

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/notch/notch/internal/process"
)

// codexConfig is the part of the user's config.toml in which Codex notes the hooks that a person has trusted.
type codexConfig struct {
	Hooks struct {
		// State is keyed by FILE:EVENT:GROUP:HANDLER.
		State map[string]struct {
			Hash    string `toml:"trusted_hash"`
			Enabled *bool  `toml:"enabled"`
		} `toml:"state"`
	} `toml:"hooks"`
}

// CodexSkipsGuard reports whether Codex is set up in the checkout that holds dir, is used on this machine, and skips
// notch's guard in silence: no person has trusted that hook, or it is turned off.
func CodexSkipsGuard(dir string) bool {
	h, _ := named(Codex)
	d, err := newDraft(dir, h)
	if err != nil {
		return false
	}
	f, err := d.open(h.settings)
	if err != nil {
		return false
	}
	settings, err := readJSON(f.text, h.comments)
	config, isUsed := readCodexConfig()
	if err != nil || !isUsed {
		return false
	}
	handlers := h.handlers(settings, h.beforeTool)
	for _, handler := range handlers {
		place := strings.Split(handler, "/") // "", hooks, EVENT, GROUP, hooks, HANDLER
		state := config.Hooks.State[d.path(h.settings)+":pre_tool_use:"+place[3]+":"+place[5]]
		if state.Hash != "" && (state.Enabled == nil || *state.Enabled) {
			return false
		}
	}
	return len(handlers) > 0
}

// readCodexConfig takes a file that Codex could not read either as one that trusts nothing.
func readCodexConfig() (config codexConfig, isUsed bool) {
	folder := os.Getenv("CODEX_HOME")
	if folder == "" {
		folder = filepath.Join(os.Getenv("HOME"), ".codex")
	}
	_, _ = toml.DecodeFile(filepath.Join(folder, "config.toml"), &config)
	_, notMade := os.Stat(folder)
	_, installed := process.Find(string(Codex))
	return config, notMade == nil || installed
}
