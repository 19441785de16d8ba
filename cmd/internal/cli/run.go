package cli

import (
	"context"
	"errors"
	"fmt"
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
		Long: `Start a fresh agent for each stage of each ready task, make the transitions, and run the final gate.
Tasks that need a person are set aside while the rest go on; then it exits 4 with the questions.
Ctrl-C ends the agents, and the next run resumes. The agents' commands are under [agents] in notch.toml.`,
		Example: "  notch run --agent claude --jobs 4\n  notch run --task 1.2 --dry-run",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if request.Jobs < 1 || request.MaxCalls < 0 || request.Timeout < 0 {
				return errors.New("--jobs must be 1 or more, and neither --max-calls nor --timeout can be negative")
			}
			repo, err := a.open(command.Context())
			if err != nil {
				return err
			}
			request.RerunCommand = again(command)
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
		"the `HOST` that plays each role without a command of its own: claude, codex or gemini")
	flags.IntVarP(&request.Jobs, "jobs", "j", 4, "at most `N` agents work at once")
	flags.StringVar((*string)(&request.Task), "task", "", "take only this `TASK`, whoever holds it")
	flags.DurationVar(&request.Timeout, "timeout", 30*time.Minute, "the `DURATION` that each agent has; 0 is no limit")
	flags.IntVar(&request.MaxCalls, "max-calls", 0, "stop after `N` agent calls; 0 is no cap")
	flags.BoolVar(&dry, "dry-run", false, "print the order of the tasks and each role's command, and start nothing")
	return command
}

// again returns the run's own command line. Without its flags, a second run would have other agents, tasks and limits.
func again(command *cobra.Command) string {
	line := command.CommandPath()
	command.Flags().Visit(func(f *pflag.Flag) {
		if f.Name != "dry-run" && f.Name != "json" && f.Name != "directory" {
			line += " --" + f.Name + " " + shell.Quote(f.Value.String())
		}
	})
	return line
}

// drive shows a run live on a terminal, and elsewhere as one line for each event. With --json those go to stderr.
func (c *console) drive(ctx context.Context, repo *state.Repo, request driver.Request) (*driver.Outcome, error) {
	if !c.canRedraw() {
		out := c.stdout
		if c.json {
			out = c.stderr
		}
		return driver.Run(ctx, repo, request, func(e driver.Event) {
			_, _ = fmt.Fprintln(out, e.Time.UTC().Format("15:04:05Z"), phrase.Line(phrase.Step(e)))
		})
	}
	var outcome *driver.Outcome
	var err error
	events := make(chan driver.Event)
	go func() {
		defer close(events)
		outcome, err = driver.Run(ctx, repo, request, func(e driver.Event) { events <- e })
	}()
	ticker := &terminal.Ticker{Out: c.stdout}
	second := time.Tick(time.Second)
	for {
		select {
		case e, open := <-events:
			if !open {
				return outcome, err
			}
			ticker.See(e)
		case <-second:
		}
		if screen := c.screen(); screen != nil {
			ticker.Draw(*screen)
		}
	}
}
