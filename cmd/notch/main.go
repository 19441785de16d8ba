// Command notch moves a plan forward one proven task at a time.
package main

import (
	"os"
	"runtime"
	"runtime/debug"

	"github.com/notch/notch/cmd/internal/cli"
)

func main() {
	postponeFirstCollection()
	os.Exit(cli.Run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// postponeFirstCollection lets the heap reach 32 MiB, not 4, before it is first collected.
// Nearly every command ends before that.
func postponeFirstCollection() {
	usual := debug.SetGCPercent(800)
	runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}
