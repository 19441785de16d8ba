package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/notch/notch/cmd/internal/view"
	"github.com/notch/notch/cmd/internal/view/phrase"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/query"
)

func completionCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "completion SHELL",
		Short: "Print the completion script for bash, zsh or fish",
		Long: `Print a script that completes commands, flags, task IDs, plan names and stages. Under bash it
needs the bash-completion package.`,
		Example: `  source <(notch completion bash)
  notch completion zsh > "${fpath[1]}/_notch"
  notch completion fish > ~/.config/fish/completions/notch.fish`,
		Args:      cobra.ExactArgs(1),
		ValidArgs: []string{"bash", "zsh", "fish"},
		RunE: func(command *cobra.Command, args []string) error {
			var script strings.Builder
			if err := writeCompletion(&script, command.Root(), args[0]); err != nil {
				return err
			}
			a.console.replyBare(&view.Completion{Script: script.String()}, script.String())
			return nil
		},
	}
}

func writeCompletion(script io.Writer, root *cobra.Command, shell string) error {
	switch shell {
	case "bash":
		return root.GenBashCompletionV2(script, true)
	case "zsh":
		return root.GenZshCompletion(script)
	case "fish":
		return root.GenFishCompletion(script, true)
	}
	return fmt.Errorf("SHELL is bash, zsh or fish, not %q", shell)
}

// teachCompletion registers completions from the placeholders in the help, such as TASK and STAGE, so a new command
// needs nothing here.
func teachCompletion(a *app, command *cobra.Command) {
	if command.ValidArgs == nil && command.ValidArgsFunction == nil && !command.HasSubCommands() {
		_, arguments, _ := strings.Cut(command.Use, " ")
		first, _, _ := strings.Cut(arguments, " ")
		complete := completer(a, strings.Trim(first, "[]."))
		command.ValidArgsFunction = func(c *cobra.Command, args []string, typed string) ([]string, directive) {
			if len(args) > 0 {
				return nil, cobra.ShellCompDirectiveNoFileComp
			}
			return complete(c, args, typed)
		}
	}
	command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if placeholder, _ := pflag.UnquoteUsage(flag); placeholder != "" {
			_ = command.RegisterFlagCompletionFunc(flag.Name, completer(a, placeholder))
		}
	})
	for _, child := range command.Commands() {
		teachCompletion(a, child)
	}
}

type directive = cobra.ShellCompDirective

func completer(a *app, placeholder string) cobra.CompletionFunc {
	return func(command *cobra.Command, _ []string, typed string) ([]string, directive) {
		switch placeholder {
		case "DIR":
			return nil, cobra.ShellCompDirectiveFilterDirs
		case "FILE", "PATH":
			return nil, cobra.ShellCompDirectiveDefault
		}
		var known query.Vocabulary
		// Not a.open: the shell would hide the note of a repair.
		if repo, err := state.Open(a.chosen()); err == nil {
			known = query.Names(repo.Core)
		}
		var chosen string // the items of a list that stand before the one being typed
		if placeholder == "STATUS" || placeholder == "GOAL" {
			chosen = typed[:strings.LastIndexByte(typed, ',')+1]
		}
		var matches []string
		for _, word := range candidates(placeholder, command.Name(), known) {
			word = phrase.Line(chosen + word)
			if strings.HasPrefix(word, typed) {
				matches = append(matches, word)
			}
		}
		if len(matches) == 0 && (placeholder == "NAME|PATH" || placeholder == "WORKFLOW") {
			return nil, cobra.ShellCompDirectiveDefault
		}
		return matches, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	}
}

// candidates returns the words for a placeholder, each with any description after a tab.
func candidates(placeholder, command string, known query.Vocabulary) []string {
	switch placeholder {
	case "TASK":
		var tasks []string
		for _, task := range known.Tasks {
			if takes(command, task) {
				title := prose.Clip(strings.ReplaceAll(task.Title, "\t", " "), 60)
				tasks = append(tasks, string(task.ID)+"\t"+title)
			}
		}
		return tasks
	case "PLAN", "NAME|PATH":
		return known.Plans
	case "WORKFLOW":
		return known.Workflows
	case "STAGE":
		return convert[string](known.Stages)
	case "GATE":
		return convert[string](known.Gates)
	case "STATUS":
		return convert[string]([]state.Status{
			state.StatusPending, state.StatusInProgress, state.StatusBlocked, state.StatusNeedsHuman, state.StatusDone,
		})
	case "GOAL":
		statuses := candidates("STATUS", command, known)
		return slices.Concat(statuses, []string{string(query.GoalReady)}, convert[string](known.Stages))
	case "ACTION":
		return []string{"resume", "revise", "skip", "abort"}
	case "FORMAT":
		return map[string][]string{"graph": {"text", "mermaid", "dot"}, "audit": {"text", "github"}}[command]
	}
	return nil
}

// takes reports whether a command is likely to be meant for the task.
func takes(command string, task state.Task) bool {
	switch command {
	case "start":
		released := task.Status == state.StatusInProgress && task.Holder == ""
		return !task.IsParent && (task.Status == state.StatusPending || released || task.WorktreeLost)
	case "verify", "report", "review", "commit", "log", "done", "brief", "release", "waive":
		return task.Stage != ""
	case "resolve":
		return task.Status == state.StatusNeedsHuman
	case "block":
		return task.Status != state.StatusDone && task.Status != state.StatusBlocked
	case "unblock":
		return task.Status == state.StatusBlocked
	case "reopen":
		return !task.IsParent && (task.Status == state.StatusDone || task.Stage != "")
	}
	return true
}
