package preset

import (
	"cmp"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/notch/notch/hooks/host"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/internal/usage"
)

// openCode grants by rule, of which the last that matches counts. No rule may ask, since that ends the agent with
// exit 0. It would write in any folder that it may read, so notch's plugin keeps it to its tree.
func openCode(call Call) Launch {
	words := []string{"opencode", "run", "--format", "json"}
	words = append(words, call.modelFlag(noTiers())...)
	if call.Resume != "" {
		words = append(words, "--session="+call.Resume)
	}
	plugin := url.URL{Scheme: "file", Path: call.file("notch.js")}
	config := fmt.Sprintf(`{"plugin":[%s],"permission":%s}`, jsonString(plugin.String()), openCodePermissions(call))
	launch := Launch{
		Files:       map[string]string{plugin.Path: host.Guard(host.OpenCode)},
		Permissions: call.listedPermissions(),
	}
	variable := "OPENCODE_CONFIG_CONTENT=" + shell.Quote(config)
	if call.Getenv("OPENCODE_CONFIG_CONTENT") != "" {
		// The user's own settings are there, and may name the model.
		launch.Files[call.file("opencode.json")] = config
		variable = "OPENCODE_CONFIG=" + shell.Quote(call.file("opencode.json"))
	}
	launch.Command = variable + " " + shell.Join(words...)
	return launch
}

func openCodePermissions(call Call) string {
	var commands, folders []string
	for _, command := range slices.Concat(call.Grant.Commands, call.Grant.FileCommands) {
		commands = append(commands, command+" *")
	}
	for _, dir := range append([]string{call.Folder}, call.ReadDirs...) {
		folders = append(folders, dir+"/*")
	}
	// A file is matched by its path from the tree, which for the result begins with some number of "..".
	files := []string{"*" + strings.TrimPrefix(call.ResultFile(), filepath.Dir(call.Folder))}
	edit := openCodeRules(files, nil)
	if call.Edits {
		edit = `"allow"`
	}
	const form = `{"bash":%s,"edit":%s,"external_directory":%s,` +
		`"webfetch":"deny","websearch":"deny","question":"deny","doom_loop":"deny"}`
	return fmt.Sprintf(form, openCodeRules(commands, call.Grant.Denied), edit, openCodeRules(folders, nil))
}

func openCodeRules(allowed, denied []string) string {
	rules := []string{`"*":"deny"`}
	for _, pattern := range allowed {
		rules = append(rules, jsonString(pattern)+`:"allow"`)
	}
	for _, pattern := range denied {
		rules = append(rules, jsonString(pattern)+`:"deny"`)
	}
	return "{" + strings.Join(rules, ",") + "}"
}

func newOpenCodeReader() reader {
	return func(r *Report, event gjson.Result) {
		r.Conversation = cmp.Or(event.Get("sessionID").Str, r.Conversation)
		switch event.Get("type").Str {
		case "tool_use":
			command := event.Get("part.state.input.command").Str
			if command != "" && strings.Contains(event.Get("part.state.error").Str, "rule which prevents") {
				r.Denied = append(r.Denied, command)
			}
		case "step_finish":
			step := openCodeUsage(event.Get("part"))
			if r.Usage.Known() {
				step = usage.Sum(r.Usage, step)
			}
			r.Usage = step
			r.Failure, r.Status = "", 0
		case "error":
			r.Failure = cmp.Or(event.Get("error.data.message").Str, event.Get("error.name").Str, "it failed")
			r.Status = int(event.Get("error.data.statusCode").Int())
		}
	}
}

// openCodeUsage takes a cost of 0 as unknown: that is what OpenCode gives for a model whose price it lacks.
func openCodeUsage(step gjson.Result) usage.Usage {
	used := usage.Usage{
		InputTokens:  tokens(step.Get("tokens"), "input", "cache.read", "cache.write"),
		OutputTokens: tokens(step.Get("tokens"), "output", "reasoning"),
	}
	if step.Get("cost").Float() > 0 {
		used.CostUSD = dollars(step.Get("cost"))
	}
	return used
}
