// Package cli owns the command line. A command parses its flags, makes one call and prints one view.
package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/notch/notch/cmd/internal/view"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/errcode"
)

// app holds the flags that every command takes.
type app struct {
	options state.Options
	json    bool
	stdin   *os.File
	stdout  io.Writer
	stderr  io.Writer
	exit    state.Exit // that of a report which finds a fault
}

// Run runs one command and returns its exit status.
func Run(args []string, stdin *os.File, stdout, stderr io.Writer) int {
	a := &app{stdin: stdin, stdout: stdout, stderr: stderr}
	root := a.root()
	if len(args) > 0 && strings.HasPrefix(args[0], cobra.ShellCompRequestCmd) {
		a.teachCompletion(root)
	}
	root.SetArgs(append([]string{}, args...))
	command, err := root.ExecuteC()
	if err == nil {
		return int(a.exit)
	}
	var failure *state.Error
	if !errors.As(err, &failure) {
		failure = usage(command, err)
		// Flag parsing may have stopped before it reached --json.
		a.json = a.json || slices.Contains(args, "--json")
	}
	if a.json {
		view.FailureJSON(stdout, failure)
	} else {
		view.Failure(stderr, failure)
	}
	return int(failure.Exit)
}

func usage(command *cobra.Command, err error) *state.Error {
	message := strings.Join(strings.Fields(err.Error()), " ")
	if unknown, guesses, found := strings.Cut(message, " Did you mean this? "); found {
		message = unknown + ". Did you mean " + strings.ReplaceAll(guesses, " ", " or ") + "?"
	}
	return &state.Error{Exit: state.ExitBadInput, Code: errcode.Usage, Message: message, Fix: command.CommandPath() + " --help"}
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use: "notch",
		Long: `notch moves a plan forward one task at a time. It runs the checks itself, so a ticked box is a proof.

Every reply ends with the command to run next. Exit status: 0 done, 1 refused or a check
failed, 2 bad usage or input, 3 someone else holds it, 4 a person must decide.`,
		Example:           "  notch init && notch next\n  notch start 1.2     # then work in the worktree that it names\n  notch verify 1.2\n  notch done 1.2",
		PersistentPreRunE: prepare,
		SilenceErrors:     true,
		SilenceUsage:      true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
	}
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetHelpFunc(a.help)
	flags := root.PersistentFlags()
	flags.StringVar(&a.options.Plan, "plan", "", "the plan's `NAME|PATH`; not needed when one plan is open (NOTCH_PLAN)")
	flags.StringVar(&a.options.Actor, "as", "", "the `ACTOR` to record; else git's user name (NOTCH_ACTOR)")
	flags.StringVarP(&a.options.Dir, "directory", "C", "", "run as if started in `DIR`")
	flags.BoolVar(&a.json, "json", false, "print exactly one JSON object, on failure too")

	group(root, "Work on a task:", reading(a.prime()), reading(a.next()), a.start(), reading(a.brief()), a.verify(), a.report(), a.review(), a.commit(), a.log(), a.done(), a.gate(), a.run())
	group(root, "Step aside or back:", a.block(), a.unblock(), a.release(), a.reopen(), a.waive(), a.resolve(), a.reset())
	group(root, "Look:", reading(a.status()), reading(a.board()), reading(a.list()), reading(a.show()), reading(a.waves()), reading(a.graph()), a.watch(), a.wait(), a.export(), reading(a.tier()), a.lint())
	group(root, "Share:", a.note(), reading(a.discoveries()), reading(a.search()), a.sync())
	group(root, "Guard:", reading(a.check()), a.audit(), a.doctor(), a.hooks())
	group(root, "Set up:", a.init(), a.setup(), a.new(), a.approve(), a.adopt(), a.archive(), a.workflow(), a.demo(), a.completion(), reading(a.version()))
	return root
}

// prepare has a signal cancel the command's context, so that a running check is ended and nothing half-known is recorded.
func prepare(command *cobra.Command, args []string) error {
	if command.Annotations[justReads] == "" {
		ctx, _ := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP) // until the process ends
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

type helpText struct {
	state.Reply
	Help string `json:"help"`
}

func (a *app) help(command *cobra.Command, _ []string) {
	text := &helpText{Help: cmp.Or(command.Long, command.Short) + "\n\n" + command.UsageString()}
	if a.json {
		view.JSON(a.stdout, text)
	} else {
		_, _ = io.WriteString(a.stdout, text.Help)
	}
}

func (a *app) open() (*state.Repo, error) { return state.Open(a.chosen()) }

// chosen returns the options, with the environment in place of flags that were not given.
func (a *app) chosen() state.Options {
	options := a.options
	options.Plan = cmp.Or(options.Plan, os.Getenv("NOTCH_PLAN"))
	options.Actor = strings.TrimSpace(cmp.Or(options.Actor, os.Getenv("NOTCH_ACTOR")))
	if underRun() {
		// Or an implementer could review its own work under another name.
		options.Actor = cmp.Or(os.Getenv("NOTCH_ACTOR"), options.Actor)
	}
	return options
}

// call is the one thing that a command does with the repository.
type call[R state.Result] func(ctx context.Context, repo *state.Repo, args []string) (R, error)

// run returns the body of a command: open the repository, make the call, print the result.
func run[R state.Result](a *app, do call[R], text func(*view.Text, R)) func(*cobra.Command, []string) error {
	return present(a, do, func(result R) { reply(a, result, text) })
}

// present is run for a command that prints its result in a way of its own.
func present[R state.Result](a *app, do call[R], show func(R)) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		repo, err := a.open()
		if err != nil {
			return err
		}
		if notes := repo.Core.RepairAfterKill(command.Context()); len(notes) > 0 {
			new(view.Text).Print(a.stderr, &state.Reply{Notes: notes})
		}
		result, err := do(command.Context(), repo, args)
		if err == nil {
			show(result)
		}
		return err
	}
}

func reply[R state.Result](a *app, result R, text func(*view.Text, R)) {
	if a.json {
		view.JSON(a.stdout, result)
		return
	}
	var t view.Text
	text(&t, result)
	t.Print(a.stdout, result.Common())
}

// taskArgument returns the optional TASK argument.
func taskArgument(args []string) state.TaskID {
	if len(args) == 0 {
		return ""
	}
	return state.TaskID(args[0])
}

// transition gives a command the argument and the flag that every transition takes.
func transition(command *cobra.Command, stage *state.Stage) *cobra.Command {
	command.Args = cobra.MaximumNArgs(1)
	command.Flags().StringVar((*string)(stage), "stage", "", "refuse unless the task is at this `STAGE`, so that a retry cannot move it twice")
	return command
}

func reasonFlag(command *cobra.Command, reason *string) {
	command.Flags().StringVar(reason, "reason", "", "why; the `TEXT` goes on record")
}

func keepDirtyFlag(command *cobra.Command, keep *bool) {
	command.Flags().BoolVar(keep, "keep-dirty", false, "without worktrees: leave the files that are uncommitted now out of the task")
}
