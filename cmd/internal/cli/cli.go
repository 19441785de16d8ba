// Package cli owns the command line. A command parses its flags, makes one call and prints one view.
// Each has a file of its name, with a constructor that rootCommand lists.
package cli

import (
	"errors"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/notch/notch/cmd/internal/view"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/errcode"
)

// Run runs one command and returns its exit status.
func Run(args []string, stdin *os.File, stdout, stderr io.Writer) int {
	c := &console{stdin: stdin, stdout: stdout, stderr: stderr}
	a := &app{console: c}
	root := rootCommand(a)
	if len(args) > 0 && strings.HasPrefix(args[0], cobra.ShellCompRequestCmd) {
		teachCompletion(a, root)
	}
	root.SetArgs(append([]string{}, args...))
	command, err := root.ExecuteC()
	defer a.notifyQuestions(command, err)
	if err == nil {
		return int(c.exit)
	}
	failure, known := errors.AsType[*state.Error](err)
	if !known {
		failure = usage(command, err)
		// Flag parsing may have stopped before it reached --json.
		c.json = c.json || slices.Contains(args, "--json")
	}
	if c.json {
		view.FailureJSON(stdout, failure)
	} else {
		view.Failure(stderr, failure)
	}
	return int(failure.Exit)
}

func usage(command *cobra.Command, err error) *state.Error {
	message := prose.Squeeze(err.Error())
	if unknown, guesses, found := strings.Cut(message, " Did you mean this? "); found {
		message = unknown + ". Did you mean " + strings.ReplaceAll(guesses, " ", " or ") + "?"
	}
	fix := command.CommandPath() + " --help"
	return &state.Error{Exit: state.ExitBadInput, Code: errcode.Usage, Message: message, Fix: fix}
}

func rootCommand(a *app) *cobra.Command {
	root := &cobra.Command{
		Use: "notch",
		Long: `notch moves a plan forward one task at a time. It runs the checks itself, so a ticked box is a proof.

Every reply ends with the command to run next. Exit status: 0 done, 1 refused or a check
failed, 2 bad usage or input, 3 someone else holds it, 4 a person must decide.`,
		Example: `  notch init && notch next
  notch start 1.2     # then work in the worktree that it names
  notch verify 1.2
  notch done 1.2`,
		PersistentPreRunE: prepare,
		SilenceErrors:     true,
		SilenceUsage:      true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
	}
	root.SetOut(a.console.stdout)
	root.SetErr(a.console.stderr)
	root.SetHelpFunc(a.console.help)
	flags := root.PersistentFlags()
	flags.StringVar(&a.options.Plan, "plan", "",
		"the plan's `NAME|PATH`; not needed when one plan is open (NOTCH_PLAN)")
	flags.StringVar(&a.options.Actor, "as", "", "the `ACTOR` to record; else git's user name (NOTCH_ACTOR)")
	flags.StringVarP(&a.options.Dir, "directory", "C", "", "run as if started in `DIR`")
	flags.BoolVar(&a.console.json, "json", false, "print exactly one JSON object, on failure too")

	group(root, "Work on a task:",
		reading(primeCommand(a)), reading(nextCommand(a)), startCommand(a), reading(briefCommand(a)),
		verifyCommand(a), reportCommand(a), reviewCommand(a), commitCommand(a), logCommand(a), doneCommand(a),
		gateCommand(a), runCommand(a))
	group(root, "Step aside or back:",
		addCommand(a), blockCommand(a), unblockCommand(a), releaseCommand(a), reopenCommand(a), waiveCommand(a),
		resolveCommand(a), resetCommand(a))
	group(root, "Look:",
		reading(statusCommand(a)), reading(boardCommand(a)), reading(listCommand(a)), reading(showCommand(a)),
		reading(wavesCommand(a)), reading(graphCommand(a)), watchCommand(a), waitCommand(a), exportCommand(a),
		reading(tierCommand(a)), lintCommand(a))
	group(root, "Share:", noteCommand(a), reading(discoveriesCommand(a)), reading(searchCommand(a)),
		syncCommand(a), prCommand(a))
	group(root, "Guard:", reading(checkCommand(a)), auditCommand(a), doctorCommand(a), hooksCommand(a))
	group(root, "Set up:",
		initCommand(a), setupCommand(a), newCommand(a), approveCommand(a), adoptCommand(a), archiveCommand(a),
		workflowCommand(a), demoCommand(a), completionCommand(a), reading(versionCommand(a)))
	return root
}

// prepare makes signals cancel the command's context, so that a running check is ended and no partial result is
// recorded. It also refuses the commands that an agent of `notch run` may not run.
func prepare(command *cobra.Command, args []string) error {
	if command.Annotations[justReads] == "" {
		ctx, _ := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
		command.SetContext(ctx)
	}
	return refuseAgents(command, args)
}

const justReads = "just reads"

// reading marks a command that a signal may simply end. Catching signals would cost it two threads.
func reading(command *cobra.Command) *cobra.Command {
	command.Annotations = map[string]string{justReads: "yes"}
	return command
}

func group(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, command := range commands {
		command.GroupID = title
		root.AddCommand(command)
	}
}
