package preset

import (
	"cmp"

	"github.com/tidwall/gjson"

	"github.com/notch/notch/internal/shell"
)

// codex grants permissions through its sandbox, in which any command may run and any file be read. A role that edits
// also gets its toolchains' caches and the network, which it needs to add a dependency or run a test that listens on a
// port. Other roles hand in their report as the final answer, so they need no write access. --ignore-rules stops rules
// meant for a person's own sessions from letting the agent out of the sandbox.
func codex(call Call) Launch {
	launch := Launch{
		Files:       map[string]string{},
		Permissions: "You may run any command, in a sandbox in which no file can be written.",
	}
	words := []string{"codex", "exec", "--json", "--color", "never", "--ignore-rules"}
	words = append(words, call.modelFlag(noTiers())...)
	if call.Edits || call.Schema == "" {
		launch.Permissions = "You may run any command, and use the network. " +
			"The sandbox lets you write only in your folder, and not under .git: notch commits for you."
		for _, cache := range call.Grant.Caches {
			if path := cache.Path(); path != "" {
				launch.Folders = append(launch.Folders, path)
			}
		}
		words = append(words, "--sandbox", "workspace-write", "-c", "sandbox_workspace_write.network_access=true")
		for _, folder := range append([]string{call.Folder}, launch.Folders...) {
			words = append(words, "--add-dir", folder)
		}
	} else {
		words = append(words, "--sandbox", "read-only")
	}
	if call.Schema != "" {
		launch.Files[call.file("schema.json")] = call.Schema
		words = append(words, "--output-schema", call.file("schema.json"), "-o", call.ResultFile())
	}
	if call.Resume != "" {
		words = append(words, "resume", call.Resume)
	} else if !call.Resumable {
		words = append(words, "--ephemeral")
	}
	launch.Command = shell.Join(append(words, "-")...)
	return launch
}

func newCodexReader() reader {
	return func(r *Report, event gjson.Result) {
		switch event.Get("type").Str {
		case "thread.started":
			r.Conversation = event.Get("thread_id").Str
		case "item.completed":
			if event.Get("item.type").Str != "error" {
				r.Failure = ""
			}
		case "error", "turn.failed":
			r.Failure = cmp.Or(event.Get("error.message").Str, event.Get("message").Str, "it failed")
		case "turn.completed":
			r.Usage = tokenUsage(event.Get("usage"))
			r.Cumulative = true
			r.Failure = ""
		}
	}
}
