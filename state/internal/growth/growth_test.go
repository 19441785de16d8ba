//go:build unix

package growth

import (
	"flag"
	"maps"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

var smaller = flag.Int("growth-n", 900, "the smaller of the two sizes that BenchmarkGrowth compares")

// expand repeats each part of a shape between « and » n times. In it § counts from 1, and ¶ is one less.
func expand(shape string, n int) string {
	var text strings.Builder
	for {
		before, rest, found := strings.Cut(shape, "«")
		if text.WriteString(before); !found {
			return strings.ReplaceAll(text.String(), "´", "`")
		}
		var part string
		part, shape, _ = strings.Cut(rest, "»")
		for i := range n {
			text.WriteString(strings.ReplaceAll(strings.ReplaceAll(part, "§", strconv.Itoa(i+1)), "¶", strconv.Itoa(i)))
		}
	}
}

func eachShape(visit func(name, shape string, read reader)) {
	for _, parser := range parsers {
		for _, name := range slices.Sorted(maps.Keys(parser.shapes)) {
			visit(parser.name+"/"+name, parser.shapes[name], parser.read)
		}
	}
}

// Bytes allocated are the same on any machine under any load, and most quadratic work shows in them.
func TestAllocationGrowsInStep(t *testing.T) {
	eachShape(func(name, shape string, read reader) {
		perByte := func(n int) float64 {
			text := expand(shape, n)
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			read(t, text)
			runtime.ReadMemStats(&after)
			return float64(after.TotalAlloc-before.TotalAlloc) / float64(len(text))
		}
		if small, large := perByte(100), perByte(1000); large > 3*small {
			t.Errorf("%s allocates %.0f bytes for each of a small input, and %.0f for each of one ten times as large",
				name, small, large)
		}
	})
}

// BenchmarkGrowth reports what a byte costs in an input ten times as large, against the small one:
// 1 is linear, and 10 quadratic.
func BenchmarkGrowth(b *testing.B) {
	eachShape(func(name, shape string, read reader) {
		b.Run(name, func(b *testing.B) {
			texts, spent := [2]string{expand(shape, *smaller), expand(shape, *smaller*10)}, [2]time.Duration{}
			for b.Loop() {
				for i, times := range [2]int{10, 1} {
					runtime.GC()
					began := processorTime()
					for range times {
						read(b, texts[i])
					}
					spent[i] += (processorTime() - began) / time.Duration(times)
				}
			}
			b.ReportMetric(float64(spent[1])/float64(len(texts[1]))/(float64(spent[0])/float64(len(texts[0]))),
				"growth")
			b.ReportMetric(float64(spent[1])/float64(b.N), "ns/op")
		})
	})
}

// processorTime leaves out the time that a busy machine gives to others.
func processorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
