package host

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAnAgentOfARunKeepsToItsTree(t *testing.T) {
	root := checkout(t, map[string]string{"tree/a.txt": "a", "design.md": "b"})
	tree := filepath.Join(root, "tree")
	if err := os.Symlink("../design.md", filepath.Join(tree, "link")); err != nil {
		t.Fatal(err)
	}
	hook, err := NewHook(Claude)
	if err != nil {
		t.Fatal(err)
	}
	hook.Options.Dir = tree
	hook.Confinement = Confinement{Tree: tree, ResultFile: filepath.Join(root, "result.json")}
	hook.Say = func(v Verdict) string { return string(v.Refusal.Code) }
	for isDenied, lines := range map[bool][]string{
		true: {
			"rm ../design.md", "cd .. && rm design.md", "echo x > " + root + "/new", "echo x >> link", "mkdir ../b",
			"mv ../design.md .", "cp a.txt ..", "cp -t .. a.txt", "mv -t.. a.txt", "touch ~/x", `rm -r "$HOME/x"`,
			"sed -i s/b/c/ ../design.md", "ls | tee ../list", "rm /dev/null",
		},
		false: {
			"rm a.txt link", "mkdir -p b/c && mv a.txt b/c", "cp ../design.md .", "cat ../design.md 2> /dev/null",
			"sed -i /a/d a.txt", `echo {} > "$NOTCH_RESULT"`, "echo {} > ../result.json", "rm " + tree + "/a.txt",
		},
	} {
		for _, line := range lines {
			quoted, _ := json.Marshal(line)
			var answer strings.Builder
			err := hook.Answer(strings.NewReader(call("Bash", `{"command":`+string(quoted)+`}`)), &answer)
			if err != nil || strings.Contains(answer.String(), "outside_tree") != isDenied {
				t.Errorf("%s is answered with %q and %v", line, answer.String(), err)
			}
		}
	}
}
