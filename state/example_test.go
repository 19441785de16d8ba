package state_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/notch/notch/state"
)

// Take a task from its claim to its tick. The first try to land it is refused, since no check has run.
func Example() {
	dir := repository("- [ ] 1. Greet the world\n")
	defer os.RemoveAll(dir)
	ctx := context.Background()

	repo, err := state.Open(state.Options{Dir: dir, Actor: "agent"})
	must(err)
	started, err := repo.Start(ctx, state.StartRequest{})
	must(err)
	task := started.Task
	must(os.WriteFile(filepath.Join(task.Worktree, "hello.txt"), []byte("hello\n"), 0o666))

	var refusal *state.Error
	if _, err := repo.Done(ctx, state.DoneRequest{Task: task.ID}); errors.As(err, &refusal) {
		fmt.Println("refused:", refusal.Fix)
	}

	_, err = repo.Verify(ctx, state.VerifyRequest{Task: task.ID})
	must(err)
	landed, err := repo.Done(ctx, state.DoneRequest{Task: task.ID})
	must(err)
	fmt.Println(landed.Task.Title+":", landed.Task.Status, landed.Task.Proof)
	// Output:
	// refused: notch verify 1
	// Greet the world: done proven
}

func ExampleRepo_Next() {
	dir := repository("- [x] 1. Parse\n- [ ] 2. Check\n- [ ] 3. Print\n")
	defer os.RemoveAll(dir)

	repo, err := state.Open(state.Options{Dir: dir})
	must(err)
	next, err := repo.Next()
	must(err)
	for _, task := range next.Ready {
		fmt.Println("ready:", task.ID, task.Title)
	}
	fmt.Println(next.Next[0])
	// Output:
	// ready: 2 Check
	// notch start 2
}

// repository makes a git repository with the plan, whose one check wants a file hello.txt.
func repository(plan string) string {
	dir, err := os.MkdirTemp("", "notch-example-")
	must(err)
	setUp := exec.Command("sh", "-ec", `
		git init -q
		git config user.name example; git config user.email example@example.invalid
		git config commit.gpgsign false; git config core.hooksPath .git/hooks
		printf 'plans = ["plan/tasks.md"]\n[checks]\ntest = "test -f hello.txt"\n' > notch.toml
		mkdir plan; printf %s "$0" > plan/tasks.md
		git add -A; git commit -qm Plan`, plan)
	setUp.Dir = dir
	must(setUp.Run())
	return dir
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
