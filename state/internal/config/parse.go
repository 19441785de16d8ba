package config

import (
	"errors"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/limit"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/charset"
)

// Parse reads the content of notch.toml; no content gives the defaults. An
// error is a *fault.Error that names the line.
func Parse(data []byte) (*Config, error) {
	root, err := load(data)
	if err != nil {
		return nil, err
	}
	c := &Config{shared: defaults()}
	var overrides []node
	err = root.readTable(append(c.shared.fields(),
		bind("plans", &c.Plans, listOf(planPattern)),
		bind("plan", &overrides, node.children),
	)...)
	if err != nil {
		return nil, err
	}
	c.overrides = make(map[string]Settings, len(overrides))
	for _, override := range overrides {
		c.overrides[override.name()], err = overlay(c.shared, override)
		if err != nil {
			return nil, err
		}
	}
	return c, nil
}

func overlay(shared Settings, override node) (Settings, error) {
	if name := override.name(); name == "" || strings.Contains(name, "/") {
		return Settings{}, override.errorf("does not name a plan").
			WithFix(`use the plan's name, not its path, as in [plan."checkout"]`)
	}
	s := shared.clone()
	err := override.readTable(s.fields()...)
	return s, err
}

// TooLarge returns the refusal of a file that is over its limit.
func TooLarge() error {
	return errorAt(1, "%v", limit.TooLarge(limit.Settings)).WithFix("shorten %s", FileName)
}

// load parses data as TOML and returns its top-level table.
func load(data []byte) (node, error) {
	if len(data) > limit.Settings {
		return node{}, TooLarge()
	}
	decoded := charset.Lenient(data)
	// A carriage return left in a multi-line command would reach bash.
	text := strings.ReplaceAll(string(decoded), "\r\n", "\n")
	if line := conflictLine(text); line > 0 {
		return node{}, errorAt(line, "a merge conflict is not resolved").
			WithFix("keep one side of the conflict in %s and remove the markers", FileName)
	}
	if err := limit.TOML(decoded); err != nil {
		return node{}, errorAt(1, "%v", err).WithFix("correct %s", FileName)
	}
	root := node{file: &file{text: text}}
	var err error
	root.file.meta, err = toml.Decode(text, &root.value)
	if err != nil {
		return node{}, syntaxError(text, err)
	}
	return root, nil
}

// conflictLine returns the line of the first conflict marker, or 0.
func conflictLine(text string) int {
	number := 0
	for line := range strings.Lines(text) {
		number++
		if strings.HasPrefix(line, "<<<<<<<") || strings.HasPrefix(line, ">>>>>>>") {
			return number
		}
	}
	return 0
}

func syntaxError(text string, err error) *fault.Error {
	line := 1
	message := err.Error()
	if parse, ok := errors.AsType[toml.ParseError](err); ok {
		line = lineAt(text, parse.Position.Start)
		message = parse.Message
	}
	e := errorAt(line, "%s", printable(message))
	switch {
	case strings.Contains(message, "UTF-8"):
		return e.WithFix("save %s as UTF-8", FileName)
	case strings.Contains(message, "'0x0d'"):
		return e.WithFix("save %s with LF or CRLF line ends", FileName)
	case strings.Contains(message, `\u00a0`):
		return e.WithFix("replace the no-break space on line %d with an ordinary space", line)
	case strings.Contains(message, "escape"), strings.Contains(message, "hexadecimal"):
		return e.WithFix("put text that holds a backslash in 'single quotes'")
	case strings.Contains(message, "already"):
		return e.WithFix("keep one definition of it in %s", FileName)
	}
	return e.WithFix(`correct line %d of %s; text goes in straight quotes, as in test = "make test"`, line, FileName)
}

func lineAt(text string, offset int) int {
	return 1 + strings.Count(text[:max(0, min(offset, len(text)-1))], "\n")
}

func errorAt(line int, format string, args ...any) *fault.Error {
	return fault.BadInput(errcode.BadConfig, FileName+":%d: "+format, append([]any{line}, args...)...)
}
