package preset

import (
	"path/filepath"
	"slices"
	"strings"
)

// claude grants by rule. --add-dir would let acceptEdits change the folders that are only to be read.
func claude(call Call) []string {
	mode := "dontAsk"
	if call.Edits {
		mode = "acceptEdits"
	}
	words := append([]string{"--print", "--no-session-persistence", "--permission-mode", mode}, call.modelFlag(nil)...)
	words = append(words, "--allowedTools")
	if call.ResultFile != "" {
		words = append(words, "Edit("+claudePath(call.ResultFile)+")", "Read("+claudePath(call.ResultFile)+")")
	}
	for _, dir := range call.ReadDirs {
		words = append(words, "Read("+claudePath(dir)+"/**)")
	}
	for _, command := range call.commands() {
		words = append(words, "Bash("+command+" *)")
	}
	return words
}

// claudePath spells an absolute path as a rule does: a gitignore pattern behind a second slash.
// A parenthesis could end the rule, so a wildcard for one character takes its place.
func claudePath(path string) string {
	escape := strings.NewReplacer(`\`, `\\`, "*", `\*`, "[", `\[`, "]", `\]`, "(", "?", ")", "?")
	return "/" + escape.Replace(filepath.ToSlash(filepath.Clean(path)))
}

// codex grants by sandbox, in which any command runs and any file is read. The
// read-only one lets no file be written, so a role that hands in a result gets the other.
func codex(call Call) []string {
	sandbox := "read-only"
	if call.Edits || call.ResultFile != "" {
		sandbox = "workspace-write"
	}
	words := []string{"exec", "--ephemeral", "--color", "never", "--sandbox", sandbox}
	words = append(words, call.modelFlag(map[string]string{"haiku": "", "sonnet": "", "opus": ""})...)
	if call.ResultFile != "" {
		words = append(words, "--add-dir", filepath.Dir(call.ResultFile))
	}
	return append(words, "-")
}

// gemini grants by tool, and denies without a terminal what it would ask about. Its
// auto_edit mode would also let the agent fetch from the web. Each worktree is a new folder, which it does not trust.
func gemini(call Call) []string {
	words := []string{"--prompt", "Do what the brief above says.", "--skip-trust", "--approval-mode", "default"}
	words = append(words, call.modelFlag(map[string]string{"haiku": "flash-lite", "sonnet": "flash", "opus": "pro"})...)
	dirs := slices.Clone(call.ReadDirs)
	if call.ResultFile != "" {
		dirs = append(dirs, filepath.Dir(call.ResultFile))
	}
	for _, dir := range dirs {
		words = append(words, "--include-directories", dir)
	}
	var tools []string
	if call.Edits || call.ResultFile != "" {
		tools = append(tools, "write_file")
	}
	if call.Edits {
		tools = append(tools, "replace")
	}
	for _, command := range call.commands() {
		tools = append(tools, "run_shell_command("+command+")")
	}
	return append(words, "--allowed-tools", strings.Join(tools, ","))
}
