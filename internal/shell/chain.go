package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Chain returns the commands that a line joins with &&, each as it is written. Any other line is one command.
func Chain(line string) []string {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil || len(file.Stmts) != 1 || file.Stmts[0].Background {
		return []string{line}
	}
	return source(line).chain(file.Stmts[0])
}

func (s source) chain(statement *syntax.Stmt) []string {
	both, isBinary := statement.Cmd.(*syntax.BinaryCmd)
	if !isBinary || both.Op != syntax.AndStmt {
		return []string{strings.TrimSpace(s.text(statement))}
	}
	return append(s.chain(both.X), s.chain(both.Y)...)
}
