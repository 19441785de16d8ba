package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/notch/notch/cmd/internal/view"
	"github.com/notch/notch/cmd/internal/view/phrase"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/query"
)

func (a *app) completion() *cobra.Command {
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
		RunE: func(command *cobra.Command, args []string) (err error) {
			var script strings.Builder
			switch root := command.Root(); args[0] {
			case "bash":
				err = root.GenBashCompletionV2(&script, true)
			case "zsh":
				err = root.GenZshCompletion(&script)
			case "fish":
				err = root.GenFishCompletion(&script, true)
			default:
				err = fmt.Errorf("SHELL is bash, zsh or fish, not %q", args[0])
			}
			if err == nil && a.json {
				view.JSON(a.stdout, &view.Completion{Script: script.String()})
			} else if err == nil {
				a.print(script.String())
			}
			return err
		},
	}
}

// teachCompletion goes by the placeholders in the help, such as TASK and STAGE, so a new command completes with no more ado.
func (a *app) teachCompletion(command *cobra.Command) {
	_, arguments, _ := strings.Cut(command.Use, " ")
	if first, _, _ := strings.Cut(arguments, " "); command.ValidArgs == nil && command.ValidArgsFunction == nil && !command.HasSubCommands() {
		complete := a.completer(strings.Trim(first, "[]."))
		command.ValidArgsFunction = func(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
			if len(args) > 0 {
				return nil, cobra.ShellCompDirectiveNoFileComp
			}
			return complete(command, args, typed)
		}
	}
	command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if placeholder, _ := pflag.UnquoteUsage(flag); placeholder != "" {
			_ = command.RegisterFlagCompletionFunc(flag.Name, a.completer(placeholder))
		}
	})
	for _, child := range command.Commands() {
		a.teachCompletion(child)
	}
}

func (a *app) completer(placeholder string) cobra.CompletionFunc {
	return func(command *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		switch placeholder {
		case "DIR":
			return nil, cobra.ShellCompDirectiveFilterDirs
		case "FILE", "PATH":
			return nil, cobra.ShellCompDirectiveDefault
		}
		var known query.Vocabulary
		if repo, err := a.open(); err == nil {
			known = query.Names(repo.Core)
		}
		var chosen string // the items of a list that stand before the one being typed
		if placeholder == "STATUS" || placeholder == "GOAL" {
			chosen = typed[:strings.LastIndexByte(typed, ',')+1]
		}
		var matches []string
		for _, word := range candidates(placeholder, command.Name(), known) {
			if word = phrase.Line(chosen + word); strings.HasPrefix(word, typed) {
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
				tasks = append(tasks, string(task.ID)+"\t"+phrase.Clip(strings.ReplaceAll(task.Title, "\t", " "), 60))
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
		return convert[string]([]state.Status{state.StatusPending, state.StatusInProgress, state.StatusBlocked, state.StatusNeedsHuman, state.StatusDone})
	case "GOAL":
		return slices.Concat(candidates("STATUS", command, known), []string{string(query.GoalReady)}, convert[string](known.Stages))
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
		return !task.IsParent && (task.Status == state.StatusPending || task.Status == state.StatusInProgress && task.Holder == "" || task.WorktreeLost)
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
