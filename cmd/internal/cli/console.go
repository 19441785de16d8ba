package cli

import (
	"cmp"
	"io"
	"os"
	"strconv"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/notch/notch/cmd/internal/view"
	"github.com/notch/notch/cmd/internal/view/terminal"
	"github.com/notch/notch/state"
)

// console is the process's streams, and the form in which results go to them.
type console struct {
	stdin          *os.File
	stdout, stderr io.Writer
	json           bool
	exit           state.Exit // that of a report which finds a fault
}

func (c *console) print(text string) { _, _ = io.WriteString(c.stdout, text) }

// reply prints a result as JSON or as text.
func reply[R state.Result](c *console, result R, text func(*view.Text, R)) {
	if c.json {
		view.JSON(c.stdout, result)
		return
	}
	var t view.Text
	text(&t, result)
	t.Print(c.stdout, result.Common())
}

// replyBare prints a result as JSON, or else text that a file or another program takes as it is.
func (c *console) replyBare(result state.Result, text string) {
	if c.json {
		view.JSON(c.stdout, result)
	} else {
		c.print(text)
	}
}

// replyAssessed prints the full report of a command such as audit, even when it finds a fault. The text then goes to
// stderr, as for any failure.
func replyAssessed[R state.Result](c *console, report R, assessment *state.Assessment, text func(*view.Text, R)) {
	c.failWith(assessment.Failure)
	if c.json {
		view.AssessedJSON(c.stdout, report, assessment)
		return
	}
	out := c.stdout
	if assessment.Failure != nil {
		out = c.stderr
	}
	var t view.Text
	text(&t, report)
	t.PrintAssessed(out, assessment)
}

// failWith sets the exit status of a failure that has been printed, if there is one.
func (c *console) failWith(failure *state.Error) {
	if failure != nil {
		c.exit = failure.Exit
	}
}

type helpText struct {
	state.Reply
	Help string `json:"help"`
}

func (c *console) help(command *cobra.Command, _ []string) {
	text := cmp.Or(command.Long, command.Short) + "\n\n" + command.UsageString() + seeAlso(command)
	if !command.HasParent() {
		text = overview(command)
	}
	c.replyBare(&helpText{Help: text}, text)
}

// piped reports whether standard input can be read without waiting for somebody to type.
func (c *console) piped() bool {
	info, err := c.stdin.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice == 0
}

// screen returns the terminal that a person reads, or nil where the reader is an agent or a program.
// NOTCH_TTY overrules what stdout is: a width asks for the terminal's views, and 0 for plain text.
func (c *console) screen() *terminal.Screen {
	color := os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	s := &terminal.Screen{Height: 24, Color: color, Now: time.Now()}
	if file, isFile := c.stdout.(*os.File); isFile && term.IsTerminal(int(file.Fd())) {
		s.Width = 80
		if width, height, err := term.GetSize(int(file.Fd())); err == nil && width > 0 && height > 0 {
			s.Width, s.Height = width, height
		}
	}
	if width, err := strconv.Atoi(os.Getenv("NOTCH_TTY")); err == nil {
		s.Width = width
	}
	if c.json || s.Width <= 0 {
		return nil
	}
	return s
}

// drawn draws a result if there is a terminal to draw on.
func drawn[R state.Result](c *console, result R, draw func(*terminal.Screen, R)) bool {
	s := c.screen()
	if s == nil {
		return false
	}
	s.Height = 0
	draw(s, result)
	s.End(result.Common())
	c.print(s.String())
	return true
}

// canRedraw reports whether there is a terminal on which a view can be kept up to date.
func (c *console) canRedraw() bool { return c.screen() != nil && os.Getenv("TERM") != "dumb" }
