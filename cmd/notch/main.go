// Command notch moves a plan forward one proven task at a time.
package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"

	"github.com/notch/notch/cmd/internal/cli"
)

func main() {
	paceCollections(0)
	os.Exit(cli.Run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// paceCollections lets the heap grow by 24 MiB between garbage collections, or by 40% once that is more. Go's default
// of doubling collects too early for the many commands that need no collection at all, and too late on a plan of 10,000
// tasks. live is the size of the live heap. The function runs again after each collection.
func paceCollections(live uint64) {
	const (
		room         = 24 << 20
		smallestHeap = 4 << 20 // the runtime reckons with no less
		leastPercent = 40
	)
	debug.SetGCPercent(max(int(100*room/max(live, smallestHeap)), leastPercent))
	runtime.AddCleanup(new([64]byte), func(struct{}) { paceCollections(liveHeap()) }, struct{}{})
}

func liveHeap() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
