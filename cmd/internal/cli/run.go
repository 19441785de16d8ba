package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/notch/notch/cmd/internal/driver"
	"github.com/notch/notch/cmd/internal/view"
	"github.com/notch/notch/cmd/internal/view/phrase"
	"github.com/notch/notch/cmd/internal/view/terminal"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state"
)

func runCommand(a *app) *cobra.Command {
	var request driver.Request
	var dry bool
	command := &cobra.Command{
		Use:   "run",
		Short: "Drive the plan to its end with agents",
		Long: `Start an agent for each stage of each ready task, make the transitions, and run the final gate.
A host's rate limit or overload is waited out, and costs no task an attempt.
Tasks that need a person are set aside while the rest go on; then it exits 4 with the questions.
Ctrl-C ends the agents, and the next run resumes. The agents' commands are under [agents] in notch.toml.`,
		Example: "  notch run --agent claude --budget 20\n  notch run --task 1.2 --dry-run",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if err := requireSoundLimits(request, command.Flags()); err != nil {
				return err
			}
			repo, err := a.open(command.Context())
			if err != nil {
				return err
			}
			request.RerunCommand = rerunCommand(command)
			if dry {
				planned, err := driver.DryRun(command.Context(), repo, request)
				if err == nil {
					reply(a.console, planned, view.DryRun)
				}
				return err
			}
			outcome, err := a.console.drive(command.Context(), repo, request)
			if err == nil {
				replyAssessed(a.console, outcome, &outcome.Assessment, view.Run)
			}
			return err
		},
	}
	flags := command.Flags()
	flags.StringVar(&request.Preset, "agent", "",
		"the `HOST` that plays each role without a command of its own: claude, codex, gemini or opencode")
	flags.IntVarP(&request.Jobs, "jobs", "j", 4, "at most `N` agents work at once")
	flags.StringVar((*string)(&request.Task), "task", "", "take only this `TASK`, whoever holds it")
	flags.DurationVar(&request.Timeout, "timeout", 30*time.Minute, "the `DURATION` that each agent has; 0 is no limit")
	flags.IntVar(&request.MaxCalls, "max-calls", 0, "stop after `N` agent calls; 0 is no cap")
	flags.DurationVar(&request.Wait, "wait", 6*time.Hour, "the `DURATION` for which a host's limit is waited out")
	flags.Float64Var(&request.Budget, "budget", 0, "start no more agents once they have cost `USD` dollars")
	flags.Int64Var(&request.MaxTokens, "max-tokens", 0,
		"start no more agents once they have used `N` tokens, input and output together")
	flags.BoolVar(&request.PR, "pr", false, "end with the pull request, as notch pr opens it")
	flags.BoolVar(&dry, "dry-run", false, "print the order of the tasks and each role's command, and start nothing")
	return command
}

// requireSoundLimits refuses a budget of 0, which could mean either nothing or no limit.
func requireSoundLimits(request driver.Request, flags *pflag.FlagSet) error {
	switch {
	case request.Jobs < 1:
		return errors.New("--jobs must be 1 or more")
	case request.MaxCalls < 0 || request.Timeout < 0 || request.Wait < 0:
		return errors.New("none of --max-calls, --timeout and --wait can be negative")
	case flags.Changed("budget") && (request.Budget <= 0 || math.IsNaN(request.Budget)),
		flags.Changed("max-tokens") && request.MaxTokens <= 0:
		return errors.New("--budget and --max-tokens must be above 0; for no limit, leave them out")
	}
	return nil
}

// rerunCommand returns the command line that repeats this run with the same agents, tasks and limits.
func rerunCommand(command *cobra.Command) string {
	line := command.CommandPath()
	command.Flags().Visit(func(f *pflag.Flag) {
		if f.Name != "dry-run" && f.Name != "json" && f.Name != "directory" {
			line += " --" + f.Name + flagValue(f)
		}
	})
	return line
}

// flagValue returns what follows a flag's name. A switch takes its value only after an equals sign.
func flagValue(f *pflag.Flag) string {
	switch value := f.Value.String(); f.NoOptDefVal {
	case "":
		return " " + shell.Quote(value)
	case value:
		return ""
	default:
		return "=" + shell.Quote(value)
	}
}

// drive shows a run live on a terminal, and elsewhere as one line for each event. With --json those go to stderr.
func (c *console) drive(ctx context.Context, repo *state.Repo, request driver.Request) (*driver.Outcome, error) {
	var outcome *driver.Outcome
	var err error
	events := make(chan driver.Event)
	if c.canRedraw() {
		repo.Core.Options.Progress = nil // a check's lines would tear the screen
	}
	go func() {
		defer close(events)
		outcome, err = driver.Run(ctx, repo, request, func(e driver.Event) { events <- e })
	}()
	if c.canRedraw() {
		c.drawRun(events)
	} else {
		c.listRun(events)
	}
	return outcome, err
}

func (c *console) drawRun(events <-chan driver.Event) {
	ticker := &terminal.Ticker{Out: c.stdout}
	second := time.Tick(time.Second)
	for open := true; open; {
		var e driver.Event
		select {
		case e, open = <-events:
			if open {
				ticker.See(e)
			} else {
				ticker.End()
			}
		case <-second:
		}
		if screen := c.screen(); screen != nil {
			ticker.Draw(*screen)
		}
	}
}

// longestSilence is under the five minutes after which a host may kill a command that prints nothing.
const longestSilence = 4 * time.Minute

func (c *console) listRun(events <-chan driver.Event) {
	out := c.stdout
	if c.json {
		out = c.stderr
	}
	for {
		select {
		case e, open := <-events:
			if !open {
				return
			}
			_, _ = fmt.Fprintln(out, e.Time.UTC().Format("15:04:05Z"), phrase.Line(phrase.Step(e)))
		case now := <-time.After(longestSilence):
			_, _ = fmt.Fprintln(c.stderr, now.UTC().Format("15:04:05Z"), "the run goes on")
		}
	}
}
