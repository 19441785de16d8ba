package typeset

import "strings"

// unpadded writes a table with one space around each cell, and asks prettier to leave it so. Padding would
// break a search for a row, repeat one long cell's width in every row, and differ between versions of prettier.
func unpadded(rows []string) []string {
	lines := []string{"<!-- prettier-ignore -->"}
	for i, row := range rows {
		line := "|"
		for _, cell := range cellsOf(row) {
			if i == 1 {
				cell = "---"
			}
			line += strings.TrimRight(" "+cell, " ") + " |"
		}
		lines = append(lines, line)
	}
	return lines
}

// cellsOf splits a row at each bar that no backslash escapes.
func cellsOf(row string) []string {
	var cells []string
	from := len("|")
	for i := from; i < len(row); i++ {
		switch row[i] {
		case '\\':
			i++
		case '|':
			cells = append(cells, strings.TrimSpace(row[from:i]))
			from = i + 1
		}
	}
	return cells
}
