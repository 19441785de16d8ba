package board

import (
	"slices"
	"strings"

	"github.com/notch/notch/state/internal/search"
)

const (
	// budget is the size of a digest in bytes, and lineBudget that of one of its lines.
	budget     = 4000
	lineBudget = 400
	// compared is how many of the newest records are compared with a task's files and words.
	compared = 1000
)

// Interest says what a task is about.
type Interest struct {
	// Tasks are itself and those that it builds on.
	Tasks []string
	Files []string
	Text  string
}

// Searchable returns the record in the form that search looks through.
func (r Record) Searchable(file string) search.Log {
	entry := search.Entry(file, r.Line, r.files(), r.String())
	entry.Task = r.Task
	entry.Replaced = r.Replaced
	return entry
}

// Digest returns the current records, one line each, up to a fixed size. It alternates between those that share files
// or distinctive words with the task and those written by about.Tasks, and then adds the newest of the rest.
func (b *Board) Digest(about Interest) (lines []string, omitted int) {
	standing := slices.DeleteFunc(slices.Clone(b.Records), func(r Record) bool { return r.Replaced })
	slices.Reverse(standing)
	var own, rest []int
	for i, record := range standing {
		if slices.ContainsFunc(about.Tasks, record.By) {
			own = append(own, i)
		} else {
			rest = append(rest, i)
		}
	}
	spent := 0
	taken := map[int]bool{}
	for _, i := range append(interleave(related(standing, about), own), rest...) {
		if taken[i] {
			continue
		}
		line := standing[i].String()
		if len(line) > lineBudget {
			line = strings.ToValidUTF8(line[:lineBudget-len("…")], "") + "…"
		}
		spent += len(line) + 1
		if spent > budget {
			break
		}
		taken[i] = true
		lines = append(lines, line)
	}
	return lines, len(standing) - len(lines)
}

// related returns the indexes of the records that bear on the task, best first.
func related(records []Record, about Interest) []int {
	entries := make([]search.Log, min(len(records), compared))
	for i := range entries {
		entries[i] = records[i].Searchable("")
		entries[i].Line = i // two records may share a line
	}
	var indexes []int
	for _, match := range search.Related(entries, about.Files, about.Text, len(entries)) {
		indexes = append(indexes, match.Line)
	}
	return indexes
}

func interleave(a, b []int) []int {
	n := min(len(a), len(b))
	var both []int
	for i := range n {
		both = append(both, a[i], b[i])
	}
	return slices.Concat(both, a[n:], b[n:])
}
