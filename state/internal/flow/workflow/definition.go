package workflow

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/notch/notch/internal/limit"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/charset"
)

// definitionFormat is the version of the workflow format that this build reads.
const definitionFormat = 1

// DefaultWorkflow runs a plan when notch.toml names no workflow and no other built-in one fits it.
const DefaultWorkflow = "quick"

//go:embed builtin/*.toml
var builtins embed.FS

// Builtins returns the names of the workflows that ship with notch.
func Builtins() []string {
	entries, _ := builtins.ReadDir("builtin")
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = strings.TrimSuffix(entry.Name(), ".toml")
	}
	return names
}

// Builtin returns the definition of a workflow that ships with notch.
func Builtin(name string) ([]byte, bool) {
	source, err := builtins.ReadFile("builtin/" + name + ".toml")
	return source, err == nil
}

// Default returns the first built-in workflow that fits a plan, or else DefaultWorkflow.
// It decodes only the keys above each one's tables, since every command may ask.
func Default(fits func(*Workflow) bool) string {
	for _, name := range Builtins() {
		source, _ := Builtin(name)
		top, _, _ := bytes.Cut(source, []byte("\n["))
		if !bytes.Contains(top, []byte("\ndefault_")) {
			continue
		}
		var w Workflow
		if err := toml.Unmarshal(top, &w); err == nil && fits(&w) {
			return name
		}
	}
	return DefaultWorkflow
}

// Parse reads and validates a definition. Line ends and the encoding do not change its digest.
func Parse(source []byte) (*Workflow, error) {
	w, faults, err := read(source)
	if len(faults) > 0 {
		return w, faults[0]
	}
	return w, err
}

// read returns the definition and every fault that keeps the engine from running it. err is set only if the text cannot
// be decoded.
func read(source []byte) (w *Workflow, faults []error, err error) {
	if len(source) > limit.Settings {
		return nil, nil, limit.TooLarge(limit.Settings)
	}
	source, err = charset.Decode(source)
	if err != nil {
		return nil, nil, err
	}
	if err := limit.TOML(source); err != nil {
		return nil, nil, err
	}
	source = bytes.ReplaceAll(source, []byte("\r\n"), []byte("\n"))
	sum := sha256.Sum256(source)
	w = &Workflow{Source: source, Digest: Digest(hex.EncodeToString(sum[:6]))}
	meta, err := toml.Decode(string(source), w)
	switch {
	case w.Format > definitionFormat:
		return nil, nil, fmt.Errorf("format %d is newer than this notch, which reads format %d",
			w.Format, definitionFormat)
	case err != nil:
		return nil, nil, errors.New(strings.TrimPrefix(err.Error(), "toml: "))
	}
	for _, key := range meta.Undecoded() {
		faults = append(faults, flaw(errcode.UnknownKey, "unknown key %s", key))
	}
	return w, append(faults, validator{w}.faults()...), nil
}
