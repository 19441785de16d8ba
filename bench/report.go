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
	variant string
	size    int
}

// results are the figures of one benchmark.
type results struct {
	benchmark
	measurements map[cell]measurement
}

func number(format string, value float64) string {
	return message.NewPrinter(language.English).Sprintf(format, value)
}

func (m measurement) String() string {
	if m.failed {
		return "fails"
	}
	if m.times == nil {
		return "not run"
	}
	milliseconds := float64(m.median()) / float64(time.Millisecond)
	text := number("%.0f ms", milliseconds)
	if milliseconds < 10 {
		text = number("%.1f ms", milliseconds)
	}
	if m.kiB > 0 {
		text += number(", %.0f MiB", float64(m.kiB)/1024)
	}
	return text
}

func (r results) print(out io.Writer) {
	fmt.Fprintf(out, "| %s |", r.name)
	for _, size := range r.sizes {
		fmt.Fprintf(out, " %s %s |", number("%.0f", float64(size)), r.unit)
	}
	fmt.Fprintf(out, "\n|---|%s\n", strings.Repeat("--:|", len(r.sizes)))
	for _, v := range r.variants {
		fmt.Fprintf(out, "| %s |", v.name)
		for _, size := range r.sizes {
			fmt.Fprintf(out, " %s |", r.measurements[cell{v.name, size}])
		}
		fmt.Fprintln(out)
	}
	fmt.Fprintln(out)
}
