package host

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// checkout returns a folder that reads as a repository.
func checkout(t testing.TB, files map[string]string) string {
	t.Helper()
	root := realPath(t.TempDir())
	files[".git/HEAD"] = "ref: refs/heads/main\n"
	for name, text := range files {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func governed(t testing.TB) string {
	root := checkout(t, map[string]string{
		"notch.toml":                         "[checks]\ntest = \"true\"\n",
		"specs/a/tasks.md":                   "\ufeff# A\r\n\r\n- [x] 1. Old\r\n- [ ] 2. Open\r\n  - [ ] 2.1 Part\r\n",
		"specs/a/discoveries.ndjson":         "{\"type\":\"note\"}\n",
		"specs/a/reviews/task-1-review-1.md": "Rejected\n",
		"specs/steps/tasks.md":               "### Task 1: Build\n\n- [ ] Write it\n- [ ] Test it\n",
		"specs/torn/tasks.md":                "<<<<<<< ours\n- [ ] 1. A\n=======\n- [x] 1. A\n>>>>>>> theirs\n",
		"specs/a/journal/.keep":              "",
	})
	if err := os.Symlink("specs/a/tasks.md", filepath.Join(root, "PLAN.md")); err != nil {
		t.Fatal(err)
	}
	return root
}

// ask returns the code with which the hook answers an event, or nothing if it lets it pass.
func ask(t testing.TB, root, event string) (code string, err error) {
	hook, err := NewHook(Claude)
	if err != nil {
		t.Fatal(err)
	}
	hook.Options.Dir = root
	hook.Say = func(v Verdict) string {
		if v.Refusal != nil {
			code = string(v.Refusal.Code)
		}
		return "said"
	}
	var output strings.Builder
	err = hook.Answer(strings.NewReader(event), &output)
	if output.Len() > 0 && (err != nil || !json.Valid([]byte(output.String()))) {
		t.Errorf("%s is answered with %q and %v", event, output.String(), err)
	}
	return code, err
}

func call(tool, input string) string {
	return `{"hook_event_name":"PreToolUse","tool_name":"` + tool + `","tool_input":` + input + `}`
}

func TestCommands(t *testing.T) {
	root := governed(t)
	for want, lines := range map[string][]string{
		"for_a_person": {
			"notch approve", "notch waive 1 --gate test --reason --help", "notch resolve 1", "notch reset",
			"notch adopt", "notch gate --accept", "notch done 1 --manual --reason R", "notch done --manual=1 1",
			"notch hooks uninstall", "notch --plan a --as me approve", "/usr/local/bin/notch --json -C specs approve",
			"notch gate --accept=1", "notch start 1 --take-over", "notch start 1 --take-over=T", "notch sync --yield 1",
			`"notch" 'approve'`,
			"ls && notch approve | cat", "ls\nnotch approve", "echo $(notch approve)",
			"if true; then notch approve; fi",
			"env -i A=b timeout 60 notch approve", `bash -lc "cd specs; notch approve"`, "eval notch approve",
			"sh <<E\nnotch approve\nE", "sudo -u root notch approve", "env -u CI notch approve",
			"(cd / && ls); notch approve", `cd "$HOME/x" && notch approve`,
		},
		"skips_hooks": {
			"git commit --no-verify", "git commit -m x --no-veri", "git commit -n", "git commit -anm x",
			"git commit -m x -n", "git commit -mm -n",
			"git -C specs --no-pager merge --no-verify b", "git push --no-verify",
			"git -c core.hooksPath=/dev/null commit", "HUSKY=0 git commit", "git -c hook.pre-commit.enabled=0 commit",
			"env LEFTHOOK=0 git commit",
		},
		"unproven_tick": {
			`sed -i 's/- \[ \] 2/- [x] 2/' specs/a/tasks.md`, `cd specs/a && sed -i.bak -e '5s|\[ \]|\[X\]|' tasks.md`,
			`perl -pi -e 's/\[ \]/[x]/' PLAN.md`,
			"echo '- [x] 3. New' >> specs/a/tasks.md", "cat > specs/a/tasks.md <<'E'\n- [x] 2. Open\nE",
			"tee specs/a/tasks.md <<< '- [x] 2. Open'",
			"apply_patch <<'E'\n*** Begin Patch\n*** Update File: specs/a/tasks.md\n@@ - [ ] 2. Open\n" +
				"-- [ ] 2.1 Part\n+- [x] 2.1 Part\n*** End of File\n*** End Patch\nE",
		},
		"record_rewritten": {
			"jq . x >> specs/a/journal/2.ndjson", "rm -rf specs/a/journal", "rm specs/a/journal/*",
			"cp x specs/a/journal/", "mv specs/a/journal/1.ndjson x",
			"sed -i 1d specs/a/journal/1.ndjson", "rm specs/a/reviews/task-1-review-1.md",
			"echo > specs/a/discoveries.ndjson", "x | tee -a specs/a/journal/_plan.ndjson",
		},
		"": {
			"", "ls", "notch", "notch next", "notch approve --help", "notch help waive", "notch gate",
			"notch hooks status", "notch --plan reset next",
			"notch block 1 --reason approve", "echo notch approve", "grep -rn -- --no-verify .", "# notch approve",
			"cat <<E\nnotch approve\nE",
			"git", "git -C", "git reset --hard", "git commit -m --no-verify", "git commit -am '-n is bad'",
			"git commit -mnew", "git commit -uno", "git commit -- -n",
			"git merge -n --no-verify-signatures b", "git push -n", "git log -n 3", "git -C / commit -n",
			"cd / && notch approve", "notch -C / approve",
			"cat specs/a/journal/1.ndjson > copy", "cp specs/a/journal/1.ndjson copy",
			"sed -n p specs/a/journal/1.ndjson", "ls 2>/dev/null",
			"sed -i s/Open/Later/ specs/a/tasks.md", `sed -i 's/\[x\]/[ ]/' specs/a/tasks.md`,
			`sed -i 's/\[x\] 1. Old/[x] 1. Older/' specs/a/tasks.md`,
			`sed -i 's/\[ \]/[x]/' README.md`, "echo '- [ ] 3. New' >> specs/a/tasks.md",
			"echo {} >> specs/a/discoveries.ndjson", "rm -r specs/a", "sh",
		},
	} {
		for _, line := range lines {
			quoted, _ := json.Marshal(line)
			if got, err := ask(t, root, call("Bash", `{"command":`+string(quoted)+`}`)); got != want || err != nil {
				t.Errorf("%s: got %q and %v, want %q", line, got, err, want)
			}
		}
	}
}

func TestEdits(t *testing.T) {
	root := governed(t)
	const plan = `{"file_path":"specs/a/tasks.md",`
	for _, c := range []struct{ name, event, want string }{
		{
			"across CRLF", call("Edit", plan+`"old_string":"Open\n  - [ ]","new_string":"Open\n  - [x]"}`),
			"unproven_tick",
		},
		{
			"with other indentation",
			call("replace", plan+`"old_string":"      - [ ] 2.1 Part","new_string":"  - [x] 2.1 Part"}`),
			"unproven_tick",
		},
		{"in two steps", call("MultiEdit", plan+`"edits":[{"old_string":"[ ] 2.1","new_string":"@"},`+
			`{"old_string":"@","new_string":"[x] 2.1"}]}`), "unproven_tick"},
		{
			"through a link", call("Edit", `{"file_path":"PLAN.md","old_string":" ] 2.1","new_string":"x] 2.1"}`),
			"unproven_tick",
		},
		{"after a BOM", "\ufeff" + call("Write", plan+`"content":"- [x] 2. Open"}`), "unproven_tick"},
		{
			"a step before its start",
			call("Edit", `{"file_path":"specs/steps/tasks.md","old_string":"[ ] Write","new_string":"[x] Write"}`),
			"early_step",
		},
		{"a verdict", call("Edit",
			`{"file_path":"specs/a/reviews/task-1-review-1.md","old_string":"Rejected","new_string":"Approved"}`),
			"record_rewritten"},
		{
			"a file moved into the journals",
			call("apply_patch", `{"command":"*** Update File: x\n*** Move to: specs/a/journal/2.ndjson\n@@\n+a"}`),
			"record_rewritten",
		},
		{"an old tick reworded", call("Edit", plan+`"old_string":"[x] 1. Old","new_string":"[x] 1. Older"}`), ""},
		{
			"a tick in a fence",
			call("Edit", plan+`"old_string":"# A","new_string":"# A\n~~~\n- [x] 9. Example\n~~~"}`), "",
		},
		{
			"a plan left unfinished",
			call("Edit", plan+`"old_string":"Part","new_string":"Part\n    - _DependsOn: 7_"}`), "",
		},
		{
			"a tick that a host could make fit",
			call("replace", plan+`"old_string":"- [-] 2. Opens","new_string":"- [x] 2. Opens"}`), "unproven_tick",
		},
		{"an edit that would fail", call("Edit", plan+`"old_string":"absent","new_string":"- [ ] 5. E"}`), ""},
		{"a tick in no plan", call("Edit", `{"file_path":"TODO.md","old_string":"[ ] a","new_string":"[x] a"}`), ""},
		{"a new plan", call("Write", `{"file_path":"specs/new/tasks.md","content":"- [x] 1. Before notch"}`), ""},
		{"a conflict settled", call("Write", `{"file_path":"specs/torn/tasks.md","content":"- [x] 1. A"}`), ""},
		{"another journal folder", call("Write", `{"file_path":"specs/none/journal/1.ndjson","content":""}`), ""},
		{
			"a file on another machine",
			`{"tool_target_is_remote":true,` + call("Write", plan+`"content":"- [x] 2. Open"}`)[1:], "",
		},
		{"another tool", call("mcp__db__query", `[{"command":7}]`), ""},
		{
			"another event",
			`{"hook_event_name":"PostToolUse","tool_name":"Bash","tool_input":{"command":"notch approve"}}`, "",
		},
	} {
		if got, err := ask(t, root, c.event); got != c.want || err != nil {
			t.Errorf("%s: got %q and %v, want %q", c.name, got, err, c.want)
		}
	}
}

func malformed() []string {
	return []string{
		"", "null", "[]", "{}", "7", "\x00\xff", strings.Repeat("[", 100_000), `{"hook_event_name":7}`,
		`{"hook_event_name":"Stop","stop_hook_active":"yes"}`,
		call("Bash", `"ls"`), call("Bash", `{"command":"echo 'open"}`), call("Edit", `null`),
		call("Write", `{"file_path":7}`),
		`{"hook_event_name":"PreToolUse","tool_name":"Bash"}`,
	}
}

func TestMalformedInputPasses(t *testing.T) {
	root := governed(t)
	for _, event := range malformed() {
		if got, err := ask(t, root, event); got != "" || err == nil {
			t.Errorf("%.60q: got %q and %v, want only an error", event, got, err)
		}
	}
}

// FuzzToolCall looks for text that makes a hook panic, or deny a call that names nothing of notch's.
func FuzzToolCall(f *testing.F) {
	root := governed(f)
	for _, seed := range []string{
		"a > b; (cd c) <<E\nd\nE", "git -C x commit -am 'y'", "*** Update File: PLAN.md\n@@ a\n-b\n+c\n*** Move to: d",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		quoted, _ := json.Marshal(text)
		bare := strings.NewReplacer(`\`, "", `"`, "", "'", "", "$", "", "\n", "", "\r", "", "\x00", "").Replace(text)
		related := strings.Contains(bare, "notch") || strings.Contains(bare, "git") ||
			strings.Contains(bare, "specs") || strings.Contains(bare, "PLAN.md")
		for _, tool := range []string{"Bash", "apply_patch"} {
			if code, _ := ask(t, root, call(tool, `{"command":`+string(quoted)+`}`)); code != "" && !related {
				t.Errorf("%s %q is denied: %s", tool, text, code)
			}
		}
	})
}
