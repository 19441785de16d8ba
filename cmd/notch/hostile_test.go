package main

import (
	"os"
	"os/exec"
	"regexp"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// pastes runs a program, and pastes what it suggests into a shell in which only an expansion or a redirection can have an effect.
func pastes(ts *testscript.TestScript, args []string) {
	_ = ts.Exec(args[0], args[1:]...)
	said := ts.ReadFile("stdout") + ts.ReadFile("stderr")
	if strings.ContainsAny(said, "\x1b\a\r\u009b\u202e") || regexp.MustCompile(`(?m)^(goroutine |Fix: forged)`).MatchString(said) {
		ts.Fatalf("the output holds a panic, a control character or a forged line")
	}
	suggestions := regexp.MustCompile(`(?m)^(?:Next|Fix|  To fix): (.*)`).FindAllStringSubmatch(said, -1)
	if len(suggestions) == 0 {
		ts.Fatalf("it suggests no command")
	}
	empty, err := os.MkdirTemp(ts.Getenv("WORK"), "paste")
	ts.Check(err)
	for _, line := range suggestions {
		// A program that is not found succeeds, so that what follows && is tried too.
		bash := exec.Command("bash", "-c", "PATH=/nowhere; command_not_found_handle() { :; }\n"+line[1])
		bash.Dir = empty
		_ = bash.Run()
		if made, _ := os.ReadDir(empty); len(made) > 0 {
			ts.Fatalf("pasting this made the file %s: %s", made[0].Name(), line[1])
		}
	}
}

// nowhere looks for a text in every git object, reachable or not, and in the working files.
func nowhere(ts *testscript.TestScript, args []string) {
	ts.Check(ts.Exec("sh", "-ec", `cd "$REPO"; git cat-file --batch-all-objects --batch > "$WORK/objects"
		! grep -a -r --exclude-dir=.git -e "$0" "$WORK/objects" .`, args[0]))
}
