package shell

import (
	"slices"
	"strings"
)

// OneLine writes a script on one line, for showing. Spaces alone would make each command an argument of the first.
func OneLine(script string) string {
	var out strings.Builder
	joint := ""
	for line := range strings.Lines(script) {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		line, continued := strings.CutSuffix(line, `\`)
		out.WriteString(joint + strings.TrimSpace(line))
		last := line[strings.LastIndexByte(line, ' ')+1:]
		goesOn := strings.TrimRight(line, "|&;({") != line || slices.Contains([]string{"then", "else", "do"}, last)
		joint = "; "
		if continued || goesOn {
			joint = " "
		}
	}
	return out.String()
}
