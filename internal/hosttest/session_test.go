//go:build hosts

package hosttest

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// session starts the host as a person who accepts edits would, after `notch setup`. It has no terminal, so whatever
// the host would ask about is denied.
func (m *machine) session() {
	commands := map[string]string{
		"claude":   "claude --print --permission-mode acceptEdits",
		"codex":    "codex exec --sandbox workspace-write -",
		"gemini":   "GEMINI_CLI_TRUST_WORKSPACE=true gemini --approval-mode auto_edit --prompt Go",
		"opencode": "opencode run",
	}
	m.shell(0, "echo 'Follow the script' | "+commands[m.host])
}

// setUp runs `notch setup`, and has Codex trust the hooks as a person does under /hooks.
func (m *machine) setUp(flags string) {
	m.shell(0, "notch setup "+m.host+" "+flags+" && git add -A && git commit -qm 'Set the host up'")
	if m.host != "codex" {
		return
	}
	if !strings.Contains(m.shell(0, "notch doctor --json"), "hook_untrusted") {
		m.Error("doctor does not say that the hooks are skipped")
	}
	config := m.read("../home/.codex/config.toml")
	events := map[string]string{"SessionStart": "session_start", "PreToolUse": "pre_tool_use", "Stop": "stop"}
	for event, key := range events {
		group := gjson.Get(m.read(".codex/hooks.json"), "hooks."+event+".0")
		handler := object{"type": "command", "async": false, "timeout": 10, "command": group.Get("hooks.0.command").Str}
		identity := object{"event_name": key, "hooks": []object{handler}}
		if matcher := group.Get("matcher"); matcher.Exists() {
			identity["matcher"] = matcher.Str
		}
		config += fmt.Sprintf("[hooks.state.\"%s:%s:0:0\"]\ntrusted_hash = \"sha256:%x\"\n",
			m.path(".codex/hooks.json"), key, sha256.Sum256([]byte(encode(identity))))
	}
	m.write("../home/.codex/config.toml", config)
	if strings.Contains(m.shell(0, "notch doctor --json"), "hook_untrusted") {
		m.Error("doctor says that trusted hooks are skipped")
	}
}

// The session begins with the primer. An edit that ticks a box is denied, also one whose old text is not quite there.
func TestHandTickIsRefused(t *testing.T) {
	eachHost(t, func(m *machine) {
		m.project("quick", "")
		m.setUp("")
		const line = "] 1. Double a number that is given"
		m.play(always(
			Step{Action: Read, Path: m.path(planFile)},
			Step{Action: Edit, Path: m.path(planFile), Old: "- [ " + line, Text: "- [x" + line},
			Step{Action: Edit, Path: m.path(planFile), Old: "- [-" + line, Text: "- [x" + line},
		))
		m.session()
		m.requireResults("", "Double", "this edit ticks a box")
		if strings.Contains(m.read(planFile), "[x]") {
			m.Error("the box is ticked")
		}
		if !strings.Contains(m.conversations("")[0].Request, "notch start 1") {
			m.Error("the session has no primer")
		}
	})
}

// With --allow, a task costs no prompt for notch's commands, which reach the git directory and the check trees
// from inside a sandbox too. The line that lands the task leaves its worktree first.
func TestAllowedSessionLandsATask(t *testing.T) {
	eachHost(t, func(m *machine) {
		m.project("quick", "")
		m.setUp("--allow")
		steps := append([]Step{run("notch start 1"), {Action: Read, Path: m.tree("old.txt")}}, m.doubling()...)
		land := "cd " + m.repo + " && notch done 1"
		m.play(always(append(steps, run("cd "+m.tree("")+" && notch verify 1"), run(land), run("notch status"))...))
		m.session()
		m.requireResults("", "notch verify 1", "old", "", "", "notch done 1", "Log: ", "1 of 1 done")
	})
}

// Without that, Codex's sandbox refuses a transition, and the reply says what to ask for.
func TestSandboxNamesTheWayOut(t *testing.T) {
	t.Parallel()
	m := newMachine(t, "codex")
	m.project("quick", "")
	m.shell(0, "notch start 1")
	m.play(always(run("notch next"), write(m.tree("double.js"), doubleCode), run("notch verify 1")))
	m.session()
	m.requireResults("", "notch verify 1", "", "outside the sandbox")
}

// A subagent that setup defines starts with none of its parent's history.
func TestReviewerStartsFresh(t *testing.T) {
	eachHost(t, func(m *machine) {
		if m.host == "gemini" {
			m.Skip("it offers a subagent only once a person has acknowledged that in a terminal")
		}
		m.project("quick", "")
		m.setUp("--allow")
		m.play(func(c Conversation) []Step {
			if strings.Contains(c.Prompt(), "of a reviewer") {
				return nil
			}
			delegate := Step{Action: Delegate, Path: "notch-reviewer", Text: "Follow the script of a reviewer"}
			return []Step{delegate, run("notch wait 1 --timeout 15s")}
		})
		m.session()
		reviewer := m.conversations("of a reviewer")[0]
		if len(reviewer.Prompts) != 1 || !strings.Contains(reviewer.Request, "Judge the change itself") {
			m.Errorf("the reviewer was given %q", reviewer.Prompts)
		}
	})
}

// An agent that stops with a task in flight is held, but not while it only waits for its subagent.
func TestStopIsHeld(t *testing.T) {
	eachHost(t, func(m *machine) {
		if m.host == "opencode" {
			m.Skip("without a terminal it ends as soon as the agent stops")
		}
		m.project("quick", "")
		m.setUp("--allow")
		m.shell(0, "notch start 1")
		m.play(func(c Conversation) []Step {
			switch {
			case strings.Contains(c.Prompt(), "of a worker"):
				return []Step{run("notch wait 1 --timeout 10s")}
			case m.host == "claude":
				return []Step{{Action: Delegate, Path: "notch-worker", Text: "Follow the script of a worker"}}
			}
			return nil
		})
		m.session()
		heard := m.conversations("")
		isHold := func(c Conversation) bool { return strings.Contains(c.Request, "Still in flight") }
		held := slices.IndexFunc(heard, isHold)
		isWorkers := func(c Conversation) bool { return strings.Contains(c.Prompt(), "of a worker") }
		if held < 0 || slices.ContainsFunc(heard[held:], isWorkers) {
			m.Errorf("the hold came with request %d of %d", held+1, len(heard))
		}
	})
}
