package main

import (
	"fmt"
	"io"
	"strings"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

type cell struct {
	entrant string
	size    int
}

// results are the figures of one contest.
type results struct {
	contest
	figures map[cell]figure
}

func number(format string, value float64) string {
	return message.NewPrinter(language.English).Sprintf(format, value)
}

func (f figure) String() string {
	if f.failed {
		return "fails"
	} else if f.times == nil {
		return "not run"
	}
	milliseconds := float64(f.median()) / float64(time.Millisecond)
	text := number("%.0f ms", milliseconds)
	if milliseconds < 10 {
		text = number("%.1f ms", milliseconds)
	}
	if f.kiB > 0 {
		text += number(", %.0f MiB", float64(f.kiB)/1024)
	}
	return text
}

func (r results) print(out io.Writer) {
	fmt.Fprintf(out, "| %s |", r.name)
	for _, size := range r.sizes {
		fmt.Fprintf(out, " %s %s |", number("%.0f", float64(size)), r.unit)
	}
	fmt.Fprintf(out, "\n|---|%s\n", strings.Repeat("--:|", len(r.sizes)))
	for _, e := range r.entrants {
		fmt.Fprintf(out, "| %s |", e.name)
		for _, size := range r.sizes {
			fmt.Fprintf(out, " %s |", r.figures[cell{e.name, size}])
		}
		fmt.Fprintln(out)
	}
	fmt.Fprintln(out)
}
