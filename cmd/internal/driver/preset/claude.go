package preset

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/notch/notch/hooks/host"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/internal/usage"
)

// claude grants by rule, and notch's hook keeps the file commands to the tree.
// --add-dir would let acceptEdits change the folders that are only to be read.
func claude(call Call) Launch {
	mode := "dontAsk"
	if call.Edits {
		mode = "acceptEdits"
	}
	words := []string{"claude", "--print", "--output-format", "stream-json", "--verbose", "--permission-mode", mode}
	words = append(words, call.modelFlag(nil)...)
	if call.Resume != "" {
		words = append(words, "--resume="+call.Resume)
	} else if !call.Resumable {
		words = append(words, "--no-session-persistence")
	}
	if call.Schema != "" {
		words = append(words, "--json-schema", call.Schema)
	}
	words = append(words, "--settings", host.Guard(host.Claude), "--disallowedTools")
	for _, pattern := range call.Grant.Denied {
		words = append(words, "Bash("+pattern+")")
	}
	result := claudePath(call.ResultFile())
	words = append(words, "--allowedTools", "Edit("+result+")", "Read("+result+")")
	for _, dir := range call.ReadDirs {
		words = append(words, "Read("+claudePath(dir)+"/**)")
	}
	for _, command := range slices.Concat(call.Grant.Commands, call.Grant.FileCommands) {
		words = append(words, "Bash("+command+" *)")
	}
	return Launch{Command: shell.Join(words...), Permissions: call.listedPermissions()}
}

// claudePath spells an absolute path as a rule does: a gitignore pattern behind a second slash.
// A parenthesis could end the rule, so a wildcard for one character takes its place.
func claudePath(path string) string {
	escape := strings.NewReplacer(`\`, `\\`, "*", `\*`, "[", `\[`, "]", `\]`, "(", "?", ")", "?")
	return "/" + escape.Replace(filepath.ToSlash(filepath.Clean(path)))
}

func newClaudeReader() reader {
	var turns []usage.Usage
	return func(r *Report, event gjson.Result) {
		r.Conversation = cmp.Or(event.Get("session_id").Str, r.Conversation)
		switch kind := event.Get("type").Str; {
		case event.Get("subtype").Str == "api_retry":
			// A later event clears this, unless the call is ended while the host is still retrying.
			r.Failure, r.Status = "API Error: "+event.Get("error").Str, int(event.Get("error_status").Int())
		case kind == "assistant":
			r.Failure, r.Status = "", 0
		case kind == "rate_limit_event":
			r.Reset = claudeReset(event.Get("rate_limit_info"))
		case kind == "result", event.Get("is_error").Exists():
			readClaudeResult(r, event)
			// The totals of a resumed conversation count its earlier calls too. This figure does not.
			since := event.Get("model_usage_since_last_result")
			if !since.Exists() {
				r.Usage = claudeTotals(event)
				return
			}
			for _, model := range since.Map() {
				turns = append(turns, claudeModelUsage(model))
			}
			r.Usage = usage.Sum(turns...)
		}
	}
}

func claudeReset(limit gjson.Result) time.Time {
	if limit.Get("status").Str != "rejected" || limit.Get("resetsAt").Int() == 0 {
		return time.Time{}
	}
	return time.Unix(limit.Get("resetsAt").Int(), 0)
}

func readClaudeResult(r *Report, result gjson.Result) {
	r.Failure, r.Status = "", 0
	r.setAnswer(result.Get("structured_output").Raw)
	if result.Get("is_error").Bool() {
		r.Failure = cmp.Or(result.Get("result").Str, result.Get("errors.0").Str, result.Get("subtype").Str, "it failed")
		r.Status = int(result.Get("api_error_status").Int())
	}
	for _, command := range result.Get("permission_denials.#.tool_input.command").Array() {
		r.Denied = append(r.Denied, command.Str)
	}
}

func claudeModelUsage(model gjson.Result) usage.Usage {
	return usage.Usage{
		InputTokens:  tokens(model, "inputTokens", "cacheReadInputTokens", "cacheCreationInputTokens"),
		OutputTokens: tokens(model, "outputTokens"),
		CostUSD:      dollars(model.Get("costUSD")),
	}
}

func claudeTotals(result gjson.Result) usage.Usage {
	used := result.Get("usage")
	return usage.Usage{
		InputTokens:  tokens(used, "input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"),
		OutputTokens: tokens(used, "output_tokens"),
		CostUSD:      dollars(result.Get("total_cost_usd")),
	}
}
