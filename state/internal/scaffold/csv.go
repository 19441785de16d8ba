package scaffold

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/notch/notch/state/internal/charset"
)

// LineError is what is wrong with a table, and where.
type LineError struct {
	Line    int
	Problem string
}

func (e *LineError) Error() string { return fmt.Sprintf("%d: %s", e.Line, e.Problem) }

func errorAt(line int, format string, args ...any) error {
	return &LineError{line, fmt.Sprintf(format, args...)}
}

// column is a header's name without its letter case, spaces and punctuation.
type column string

const (
	idColumn          column = "id"
	titleColumn       column = "title"
	descriptionColumn column = "description"
	roleColumn        column = "role"
	phaseColumn       column = "pipelinephase"
	depsColumn        column = "deps"
	contextColumn     column = "contextfrom"
	waveColumn        column = "wave"
	statusColumn      column = "status"
	findingsColumn    column = "findings"
	errorColumn       column = "error"
	scopeColumn       column = "scope"
)

func columnOf(name string) column {
	folded := column(strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name))
	switch folded {
	case "taskid":
		return idColumn
	case "dependson", "dependencies":
		return depsColumn
	case "files":
		return scopeColumn
	default:
		return folded
	}
}

// cell is a value that is not blank, under its header.
type cell struct {
	column      column
	name, value string
}

type row struct {
	line  int
	cells []cell
	// overlong says that it has values beyond the header's last column.
	overlong bool
}

func (r row) get(c column) string {
	if i := slices.IndexFunc(r.cells, func(cell cell) bool { return cell.column == c }); i >= 0 {
		return r.cells[i].value
	}
	return ""
}

// readRows returns the rows under the header, which also settles the separator.
func readRows(data []byte) ([]row, error) {
	data, err := charset.Decode(data)
	if bad, ok := errors.AsType[*charset.Error](err); ok {
		return nil, errorAt(bad.Line, "this is not UTF-8 text; save the table as CSV in UTF-8")
	}
	lines := strings.SplitAfter(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)), "\n")
	const maxAboveHeader = 50
	for i, line := range lines[:min(len(lines), maxAboveHeader)] {
		for _, separator := range ",;\t|" {
			if header, _ := newReader(line, separator, true).Read(); isHeader(header) {
				return rowsUnder(header, strings.Join(lines[i+1:], ""), separator, i+1)
			}
		}
	}
	return nil, errorAt(1, "found no header: a row that names the column id, and title or description")
}

func newReader(text string, separator rune, lenient bool) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma = separator
	reader.FieldsPerRecord = -1
	reader.LazyQuotes = lenient
	reader.TrimLeadingSpace = separator != '\t'
	return reader
}

func isHeader(names []string) bool {
	has := func(c column) bool {
		return slices.ContainsFunc(names, func(name string) bool { return columnOf(name) == c })
	}
	return has(idColumn) && (has(titleColumn) || has(descriptionColumn))
}

func rowsUnder(header []string, text string, separator rune, headerLine int) ([]row, error) {
	var rows []row
	// A name is repeated with each of its values, so a long one is cut.
	names := make([]string, len(header))
	for i, name := range header {
		names[i] = fmt.Sprintf("%.200s", strings.TrimSpace(name))
	}
	for reader := newReader(text, separator, true); ; {
		from := reader.InputOffset()
		values, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		} else if err != nil {
			return nil, err
		}
		line, _ := reader.FieldPos(0)
		// A stray quote does no harm within a line, but one that is never closed would swallow the rows after it.
		if raw := strings.TrimSpace(text[from:reader.InputOffset()]); strings.Contains(raw, "\n") {
			if _, err := newReader(raw, separator, false).Read(); err != nil {
				return nil, errorAt(headerLine+line,
					`a quote in this row is not closed; inside a quoted value, write " as ""`)
			}
		}
		if r := rowOf(names, values, headerLine+line); len(r.cells) > 0 && !slices.Equal(values, header) {
			rows = append(rows, r)
		}
	}
}

func rowOf(header, values []string, line int) row {
	r := row{line: line}
	for i, value := range values {
		name := ""
		if i < len(header) {
			name = header[i]
		}
		value = strings.TrimSpace(value)
		if value != "" {
			r.cells = append(r.cells, cell{columnOf(name), cmp.Or(name, fmt.Sprintf("column %d", i+1)), value})
			r.overlong = r.overlong || i >= len(header)
		}
	}
	return r
}

// list splits a cell of IDs, which may be written as a JSON list too.
func list(value string) []string {
	items := strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune(";,|；，\n[]\"'", r) })
	for i := range items {
		items[i] = strings.TrimSpace(items[i])
	}
	return slices.DeleteFunc(items, func(item string) bool {
		return slices.Contains([]string{"", "-", "none", "null", "n/a"}, strings.ToLower(item))
	})
}
