package check

import (
	"bytes"
	"fmt"
	"runtime"
	"strings"
	"testing"
)

// readMany reads a Go run of that many tests, each of which logs that many lines, and one failure in their midst.
func readMany(t testing.TB, tests, logged int) (result Result, size int64, held uint64) {
	out, err := newOutput(Spec{Dir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	log := bytes.Repeat([]byte("    a_test.go:9: "+strings.Repeat("chatter ", 10)+"\n"), logged)
	for i := range tests {
		fmt.Fprintf(out, "=== RUN   Test%d\n%s", i, log)
		if i == tests/2 {
			fmt.Fprintf(out, "    a_test.go:5: got 1\n--- FAIL: Test%d (0.00s)\n", i)
		} else {
			fmt.Fprintf(out, "--- PASS: Test%d (0.00s)\n", i)
		}
	}
	fmt.Fprint(out, "FAIL\nFAIL\tshop\t9.0s\n")
	out.describe(&result, nil)
	var memory runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&memory)
	return result, out.size, memory.HeapAlloc
}

func TestOneFailureAmongManyTests(t *testing.T) {
	got, _, _ := readMany(t, 5_000, 1)
	if len(got.Run.Tests) != 5_000 || got.Run.Counts.Failed != 1 || got.Run.Nameless {
		t.Errorf("%d names, and %+v", len(got.Run.Tests), got.Run.Counts)
	}
	if !strings.Contains(got.Tail, "got 1") || strings.Contains(got.Tail, "PASS") {
		t.Errorf("shown:\n%s", got.Tail)
	}
}

// BenchmarkGigabyte reads 100,000 tests in 1 GB of output.
func BenchmarkGigabyte(b *testing.B) {
	for b.Loop() {
		_, size, held := readMany(b, 100_000, 102)
		b.SetBytes(size)
		b.ReportMetric(float64(held>>20), "MB-held")
	}
}
