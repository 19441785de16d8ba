package host_test

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"slices"

	"github.com/notch/notch/hooks/host"
)

func ExampleSetup() {
	dir, err := os.MkdirTemp("", "notch-example-")
	if err == nil {
		err = exec.Command("git", "init", "--quiet", dir).Run()
	}
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	changes, err := host.Setup(dir, host.Claude)
	fmt.Println(err, slices.Contains(changes.Wrote, ".claude/settings.json"))
	changes, err = host.Setup(dir, host.Claude)
	fmt.Println(err, "written the second time:", len(changes.Wrote))
	// Output:
	// <nil> true
	// <nil> written the second time: 0
}
