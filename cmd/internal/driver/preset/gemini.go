package preset

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/internal/usage"
)

// gemini grants by policy, and denies without a terminal what it would ask about. Its auto_edit mode would also let
// the agent fetch from the web. Each worktree is a new folder, and it loads no hook in one that it does not trust.
func gemini(call Call) Launch {
	policy := call.file("policy.toml")
	// A policy that is named takes the place of the user's own, unless those are named too.
	own := filepath.Join(cmp.Or(call.Getenv("GEMINI_CLI_HOME"), call.Getenv("HOME")), ".gemini", "policies")
	words := []string{
		"gemini", "--prompt", "Do what the brief above says.", "--output-format", "stream-json",
		"--approval-mode", "default", "--policy", own, "--policy", policy,
	}
	words = append(words, call.modelFlag(map[string]string{"haiku": "flash-lite", "sonnet": "flash", "opus": "pro"})...)
	if call.Resume != "" {
		words = append(words, "--resume="+call.Resume)
	}
	for _, dir := range append([]string{call.Folder}, call.ReadDirs...) {
		words = append(words, "--include-directories", dir)
	}
	permissions := call.listedPermissions()
	if call.Edits {
		permissions += " Your host does not let you edit build files, such as package.json or go.mod: " +
			"add a dependency with the package manager."
	}
	return Launch{
		Command: "GEMINI_CLI_TRUST_WORKSPACE=true " + shell.Join(words...),
		Files:   map[string]string{policy: geminiPolicy(call)}, Permissions: permissions,
	}
}

// The patterns of a policy are matched against a tool's arguments as JSON, in which each has a NUL before it.
// No group may be repeated or optional: Gemini CLI skips a rule with such a pattern, also one that denies.
const (
	geminiEditors = `["write_file", "replace"]`
	geminiShell   = `"run_shell_command"`
	anyText       = `[^\x00]*`
)

// geminiPolicy keeps the agent to its tree: Gemini CLI would write in any folder that it may read.
// What it allows ranks below a rule of the user's, and what it denies ranks above.
func geminiPolicy(call Call) string {
	var policy strings.Builder
	allow := func(tools, condition string) {
		fmt.Fprintf(&policy, "[[rule]]\ntoolName = %s\n%s\ndecision = \"allow\"\npriority = 0\n\n", tools, condition)
	}
	deny := func(tools, pattern, why string) {
		fmt.Fprintf(&policy, "[[rule]]\ntoolName = %s\n%s\ndecision = \"deny\"\npriority = 999\ndenyMessage = %q\n\n",
			tools, matching(pattern), why)
	}
	allow(geminiEditors, matching(`"file_path":"`+inJSON(call.ResultFile())+`"`))
	if call.Edits {
		allow(geminiEditors, matching(`"file_path":"(?:`+inJSON(call.Dir)+`/|[^/~"])`))
	}
	confined := append([]string{"cd"}, call.Grant.FileCommands...)
	var prefixes []string
	for _, command := range append(confined, call.Grant.Commands...) {
		prefixes = append(prefixes, jsonString(command))
	}
	allow(geminiShell, "commandPrefix = ["+strings.Join(prefixes, ", ")+"]\nallowRedirection = true")

	const stay = "Stay inside your own folder, and name files by paths relative to it."
	deny(geminiEditors, `"file_path":"`+anyText+`\.\./`, stay)
	deny(geminiShell, `"dir_path":"`+anyText+`\.\.[/"]`, stay)
	for _, dir := range call.ReadDirs {
		deny(geminiShell, `"dir_path":"`+inJSON(dir), stay)
	}
	leaves := `(?:\.\.[/ '"\\]|[$~{]|[ '=]/| -t/|\\"/|\\\\/)`
	deny(geminiShell, `"command":"(?:`+strings.Join(confined, "|")+`)\b`+anyText+leaves, stay)
	deny(geminiShell, `"command":"`+anyText+`>+(?: *[^&/> ]| */[^d]| */d[^e]|&[^12])`,
		"Write a file with write_file. Output may only go to a pipe or to /dev/null.")
	for _, pattern := range call.Grant.Denied {
		deny(geminiShell, `"command":"`+strings.ReplaceAll(inJSON(pattern), `\*`, anyText), stay)
	}
	return policy.String()
}

func matching(pattern string) string { return "argsPattern = " + jsonString(`\x00`+pattern) }

// inJSON returns a pattern for the text as it stands inside a JSON string.
func inJSON(text string) string {
	return regexp.QuoteMeta(strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(text))
}

func newGeminiReader() reader {
	commands := map[string]string{}
	return func(r *Report, event gjson.Result) {
		r.Conversation = cmp.Or(event.Get("session_id").Str, r.Conversation)
		switch event.Get("type").Str {
		case "tool_use":
			commands[event.Get("tool_id").Str] = event.Get("parameters.command").Str
		case "tool_result":
			command := commands[event.Get("tool_id").Str]
			if command != "" && event.Get("error.type").Str == "policy_violation" {
				r.Denied = append(r.Denied, command)
			}
		case "result":
			stats := event.Get("stats")
			r.Usage = tokenUsage(stats)
			r.Failure = event.Get("error.message").Str
			if total := tokens(stats, "total_tokens"); total != nil && *total > r.Usage.Tokens() {
				// Only the total counts the model's thoughts, which are billed as output.
				r.Usage.OutputTokens = new(*total - stats.Get("input_tokens").Int())
			}
		case "":
			readGeminiSummary(r, event)
		}
	}
}

// readGeminiSummary reads the one object of --output-format json, which a user's own command may ask for.
func readGeminiSummary(r *Report, summary gjson.Result) {
	var models []usage.Usage
	for _, model := range summary.Get("stats.models").Map() {
		used := model.Get("tokens")
		models = append(models, usage.Usage{
			InputTokens: tokens(used, "prompt"), OutputTokens: tokens(used, "candidates", "thoughts"),
		})
	}
	if len(models) > 0 {
		r.Usage = usage.Sum(models...)
	}
	r.Failure = cmp.Or(summary.Get("error.message").Str, r.Failure)
	if code := summary.Get("error.code").Int(); code >= 400 {
		r.Status = int(code)
	}
}
