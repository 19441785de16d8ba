package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// capped MIB PROGRAM ARG… gives a program, and each that it starts, that much memory and 10 s of processor time.
//
// In a build with cgo, the C library reserves the whole stack limit, usually 8 MiB, for every thread. The cap counts
// those pages though they are never used, so the stack limit is lowered to leave the cap to the heap.
const capped = `#!/bin/sh
ulimit -s 512 && ulimit -d $(($1 * 1024)) && ulimit -t 10 && shift && exec "$@"
`

// TestLimits runs testdata/limits on the program as it is shipped, since a test binary may need more memory.
func TestLimits(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds the program, and writes large files")
	}
	t.Parallel()
	programs := filepath.Dir(build(t))
	if err := os.WriteFile(filepath.Join(programs, "capped"), []byte(capped), 0o777); err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join(root, "testdata", "limits"),
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", programs+string(os.PathListSeparator)+env.Getenv("PATH"))
			// Each thread counts against the cap, and so would the garbage of a collector that a busy host holds back.
			env.Setenv("GOMAXPROCS", "2")
			env.Setenv("GODEBUG", "gcstoptheworld=1")
			return isolate(env, "")
		},
		Cmds:                scriptCommands(),
		RequireExplicitExec: true,
	})
}
