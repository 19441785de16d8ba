package terminal

import "slices"

// column is one column of a table.
type column struct {
	title string
	// least and most bound its width, where they are not 0.
	least, most int
	// flexible marks the one column that shrinks first when there is too little room.
	flexible bool
	// spare marks a column that is left out when that is not enough. The highest goes first.
	spare int
	right bool
}

// table lines up cells. Its columns are fitted to all the rows that it will show, so several sections can share them.
type table struct {
	columns []column
	widths  []int
}

const gutter = 2

// fit sizes the columns for the rows. One that is empty in every row is left out.
func fit(room int, columns []column, rows [][]span) table {
	t := table{columns: columns, widths: make([]int, len(columns))}
	for _, row := range rows {
		for i, cell := range row {
			if w := width(cell.text); w > 0 {
				t.widths[i] = max(t.widths[i], w, columns[i].least, width(columns[i].title))
			}
		}
	}
	for i, c := range columns {
		if c.most > 0 {
			t.widths[i] = min(t.widths[i], c.most)
		}
	}
	flexible := slices.IndexFunc(columns, func(c column) bool { return c.flexible })
	least := min(t.widths[flexible], 24)
	for t.total()-t.widths[flexible]+least > room {
		if !t.dropSpare() {
			break
		}
	}
	t.widths[flexible] = max(min(t.widths[flexible], room-t.total()+t.widths[flexible]), 1)
	return t
}

func (t table) total() int {
	total := 0
	for _, w := range t.widths {
		if w > 0 {
			total += gutter + w
		}
	}
	return total
}

func (t table) dropSpare() bool {
	drop := -1
	for i, c := range t.columns {
		if c.spare > 0 && t.widths[i] > 0 && (drop < 0 || c.spare > t.columns[drop].spare) {
			drop = i
		}
	}
	if drop >= 0 {
		t.widths[drop] = 0
	}
	return drop >= 0
}

// start returns the number of screen columns before a column's text.
func (t table) start(column int) int { return table{widths: t.widths[:column]}.total() + gutter }

func (t table) row(cells []span) []span {
	var line []span
	for i, cell := range cells {
		if t.widths[i] == 0 {
			continue
		}
		cell.text = cut(cell.text, t.widths[i])
		if pad := t.widths[i] - width(cell.text); t.columns[i].right {
			line = append(line, indent(gutter+pad), cell)
		} else {
			line = append(line, indent(gutter), cell, indent(pad))
		}
	}
	return line
}

// header returns a heading followed by the titles of the columns that it leaves room for.
func (t table) header(heading ...span) []span {
	used := 0
	for _, part := range heading {
		used += width(part.text)
	}
	for i, c := range t.columns {
		at := t.start(i)
		if c.right {
			at += t.widths[i] - width(c.title)
		}
		if t.widths[i] > 0 && c.title != "" && at > used {
			heading = append(heading, indent(at-used), span{faint, c.title})
			used = at + width(c.title)
		}
	}
	return heading
}

// table adds rows that share their columns with no others.
func (s *Screen) table(columns []column, rows [][]span) {
	t := fit(s.columns(), columns, rows)
	for _, row := range rows {
		s.line(t.row(row)...)
	}
}
