package git

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Exclude has git ignore a folder of the checkout, without touching a tracked file.
func (c Checkout) Exclude(folder string) error {
	rule := "/" + escapeWildcards(folder)
	// A closing slash matches no link.
	if info, err := os.Lstat(filepath.Join(c.Root, folder)); err != nil || info.IsDir() {
		rule += "/"
	}
	path := filepath.Join(c.CommonDir, "info", "exclude")
	old, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if slices.Contains(strings.Split(strings.ReplaceAll(string(old), "\r", ""), "\n"), rule) {
		return nil
	}
	if len(old) > 0 && !bytes.HasSuffix(old, []byte("\n")) {
		rule = "\n" + rule
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	_, err = f.WriteString(rule + "\n")
	return errors.Join(err, f.Close())
}

// IgnoreRule returns the line of an ignore file that matches one path. A line end in the path becomes a wildcard.
func IgnoreRule(name string) string {
	return "/" + strings.NewReplacer(" ", `\ `, "\n", "?", "\r", "?").Replace(escapeWildcards(name))
}

func escapeWildcards(name string) string {
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace(name)
}
