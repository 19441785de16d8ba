package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// writeWaves writes a plan in waves of 20 tasks, of which a fifth are done.
func writeWaves(b *testing.B, dir string, tasks int) {
	const width = 20
	var plan strings.Builder
	for i := range tasks {
		mark := " "
		if i < tasks/5 {
			mark = "x"
		}
		fmt.Fprintf(&plan, "- [%s] %d. Write part %[2]d\n  - Part %[2]d needs code and tests.\n", mark, i+1)
		if wave := i/width*width - width + 1; wave > 0 {
			fmt.Fprintf(&plan, "  - _DependsOn: %d, %d_\n", wave+i%width, wave+(i+1)%width)
		}
	}
	if err := os.MkdirAll(filepath.Join(dir, planDir), 0o777); err != nil {
		b.Fatal(err)
	}
	for name, content := range map[string]string{"notch.toml": "[checks]\ntest = \"true\"\n", planDir + "/tasks.md": plan.String()} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666); err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkVerify times what a stage's command adds to its checks, in a repository of 1,000 files.
// Each run sees a new edit, so nothing is reused; the check itself is `true`.
func BenchmarkVerify(b *testing.B) {
	program, dir := build(b), b.TempDir()
	writeWaves(b, dir, 20)
	setUp := exec.Command("sh", "-ec", `for d in $(seq 20); do mkdir d$d; for f in $(seq 50); do echo $d $f > d$d/$f; done; done
		git init -q; git config user.name bench; git config user.email bench@example.invalid; git add -A; git commit -qm Start; "$0" start 5; sleep 2`, program)
	setUp.Dir = dir
	if output, err := setUp.CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, output)
	}
	for i := 0; b.Loop(); i++ {
		if err := os.WriteFile(filepath.Join(dir, ".worktrees", "demo", "5", "d1", "1"), fmt.Appendf(nil, "edit %d", i), 0o666); err != nil {
			b.Fatal(err)
		}
		if output, err := exec.Command(program, "-C", dir, "verify", "5").CombinedOutput(); err != nil {
			b.Fatalf("%v: %s", err, output)
		}
	}
}

func build(b testing.TB) string {
	program := filepath.Join(b.TempDir(), "notch")
	if output, err := exec.Command("go", "build", "-o", program, ".").CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, output)
	}
	return program
}
