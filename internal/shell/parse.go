package shell

import (
	"path/filepath"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Command is one simple command of a line. Its words have lost their quotes, and nothing in them is expanded.
type Command struct {
	// Text is the command as it was typed, without its redirections.
	Text  string
	Words []string
	// Env holds the assignments in front of it, as NAME=VALUE.
	Env []string
	// Dir is where the line's earlier `cd`s lead, from the folder in which the line starts.
	// One that needs expanding is ignored.
	Dir string
	// Input is its here-document or here-string.
	Input string
	// Overwrites and Appends hold the files that its output is sent to.
	Overwrites, Appends []string
}

// Parse returns the simple commands of a bash line in the order of the text, at any
// depth. A command's arguments, comments and here-documents are never taken for commands.
func Parse(line string) ([]Command, error) {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return nil, err
	}
	var commands []Command
	source(line).walk(file, "", func(command Command) { commands = append(commands, command) })
	return commands, nil
}

// Resolve returns where a path leads from dir.
func Resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

type source string

func (s source) text(node syntax.Node) string {
	end := min(int(node.End().Offset()), len(s))
	return string(s[min(int(node.Pos().Offset()), end):end])
}

// walk visits the commands of one shell. A subshell's `cd` ends with it.
func (s source) walk(shell syntax.Node, dir string, visit func(Command)) {
	syntax.Walk(shell, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Subshell, *syntax.CmdSubst:
			if node != shell {
				s.walk(node, dir, visit)
				return false
			}
		case *syntax.Stmt:
			command := s.command(node)
			command.Dir = dir
			if len(command.Words)+len(command.Overwrites)+len(command.Appends) > 0 {
				visit(command)
			}
			if isPlainCd(command.Words) {
				dir = Resolve(dir, command.Words[1])
			}
		}
		return true
	})
}

func (s source) command(statement *syntax.Stmt) Command {
	var command Command
	if call, ok := statement.Cmd.(*syntax.CallExpr); ok {
		command.Text = s.text(call)
		for _, assign := range call.Assigns {
			if assign.Name != nil && assign.Value != nil {
				command.Env = append(command.Env, assign.Name.Value+"="+s.unquote(assign.Value.Parts, false))
			}
		}
		for _, word := range call.Args {
			command.Words = append(command.Words, s.unquote(word.Parts, false))
		}
	}
	for _, redirect := range statement.Redirs {
		switch target := s.unquote(redirect.Word.Parts, false); redirect.Op {
		case syntax.RdrOut, syntax.RdrAll, syntax.RdrClob:
			command.Overwrites = append(command.Overwrites, target)
		case syntax.AppOut, syntax.AppAll:
			command.Appends = append(command.Appends, target)
		case syntax.WordHdoc:
			command.Input = target
		case syntax.Hdoc, syntax.DashHdoc:
			if redirect.Hdoc != nil {
				command.Input = s.unquote(redirect.Hdoc.Parts, true)
			}
		default:
		}
	}
	return command
}

func (s source) unquote(parts []syntax.WordPart, quoted bool) string {
	var word strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			word.WriteString(unescape(part.Value, quoted))
		case *syntax.SglQuoted:
			word.WriteString(part.Value)
		case *syntax.DblQuoted:
			word.WriteString(s.unquote(part.Parts, true))
		default:
			word.WriteString(s.text(part))
		}
	}
	return word.String()
}

// unescape drops the backslashes that bash would.
func unescape(text string, quoted bool) string {
	var plain strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (!quoted || strings.IndexByte("\"\\$`", text[i+1]) >= 0) {
			i++
		}
		plain.WriteByte(text[i])
	}
	return plain.String()
}

// isPlainCd reports whether the words change to a folder that can be known without running anything.
func isPlainCd(words []string) bool {
	return len(words) == 2 && words[0] == "cd" && words[1] != "-" && !strings.ContainsAny(words[1], "$`~")
}
