package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// PrefixValue returns a bash line in which each value that the line gives to a variable opens with the text, which is
// not quoted. A line that cannot be parsed comes back as it is.
func PrefixValue(line, variable, text string) string {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return line
	}
	var offsets []uint
	for node := range syntax.Preorder(file) {
		switch node := node.(type) {
		case *syntax.Assign:
			if node.Name != nil && node.Name.Value == variable && node.Value != nil && !node.Append {
				offsets = append(offsets, node.Value.Pos().Offset())
			}
		case *syntax.CallExpr:
			if len(node.Args) == 0 || node.Args[0].Lit() != "env" {
				continue
			}
			for _, word := range node.Args[1:] {
				value, assigns := strings.CutPrefix(source(line).text(word), variable+"=")
				if assigns && value != "" {
					offsets = append(offsets, word.End().Offset()-uint(len(value)))
				}
			}
		}
	}
	slices.Sort(offsets)
	for _, offset := range slices.Backward(offsets) {
		line = line[:offset] + text + line[offset:]
	}
	return line
}
