package hooks_test

import (
	"fmt"
	"log"
	"os"
	"os/exec"

	"github.com/notch/notch/hooks"
)

// Install the hooks in a new repository, and take them out again.
func Example() {
	dir, err := os.MkdirTemp("", "notch-example-")
	must(err)
	defer os.RemoveAll(dir)
	must(exec.Command("git", "init", "--quiet", dir).Run())
	program, err := os.Executable() // the notch program that the hooks will run
	must(err)

	installed, err := hooks.Install(hooks.InstallRequest{Root: dir, Program: program, Plans: []string{"plan/tasks.md"}})
	must(err)
	fmt.Println(installed.Outcome, installed.On)

	_, err = hooks.Uninstall(dir)
	must(err)
	status, err := hooks.Inspect(dir)
	must(err)
	fmt.Println(status.On, status.Problems[0].Fix)
	// Output:
	// created true
	// false notch hooks install
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
