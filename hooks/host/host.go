// Package host owns notch's place in an agent host: the files that teach the
// host's agent to use notch, and the answers to the host's hooks.
package host

import (
	"fmt"
	"strings"
	"time"

	"github.com/notch/notch/state"
	"github.com/notch/notch/state/errcode"
)

// Name names a host.
type Name string

// The hosts.
const (
	Claude   Name = "claude"
	Codex    Name = "codex"
	Gemini   Name = "gemini"
	OpenCode Name = "opencode"
)

// Names returns the name of every host.
func Names() []string {
	var names []string
	for _, h := range hosts() {
		names = append(names, string(h.name))
	}
	return names
}

// host is all that differs between hosts. Its paths are slash paths of the checkout.
type host struct {
	name Name
	// memory is the file that the host reads in place of AGENTS.md. imports is the line in it that pulls AGENTS.md in.
	memory, imports string
	skill           string
	// agents is the folder of subagent definitions, and agentTemplate the file under files/ that gives their form.
	agents, agentTemplate string

	// settings is the file that configures the host's hooks. A host that uses a plugin instead has only plugin set.
	settings, plugin string
	// fallback is the shell command that runs if notch fails, and so sets the hook's exit status.
	fallback string
	comments bool // whether the host reads settings that have them
	// off points at the setting that turns every hook off when it has the value offValue.
	off, offValue string
	// tools matches the tools that edit or run commands. Timeouts are counted in unit.
	tools string
	unit  time.Duration

	start, beforeTool, stop eventName
	// nestsDenial is true if the host reads a tool's denial from hookSpecificOutput, and not from the top level.
	nestsDenial bool
	permission  permission
	// ignoreFile overrides git's ignore rules, for a host that otherwise refuses to read ignored files.
	ignoreFile string
	// advice is what a person has yet to do or know.
	advice string
}

type eventName string

const sharedSkill = ".agents/skills/notch/SKILL.md"

func hosts() []host { return []host{claude(), codex(), gemini(), openCode()} }

// claude's hooks never fail: Copilot CLI is said to read its settings too, and to deny a call on any failure.
func claude() host {
	return host{
		name: Claude, memory: "CLAUDE.md", imports: "@AGENTS.md", skill: ".claude/skills/notch/SKILL.md",
		agents: ".claude/agents", agentTemplate: "claude-agent.md",
		settings: ".claude/settings.json", off: "/disableAllHooks", offValue: "true", fallback: "true",
		tools: "Bash|Monitor|Edit|MultiEdit|Write", unit: time.Second,
		start: "SessionStart", beforeTool: "PreToolUse", stop: "Stop", nestsDenial: true,
		permission: permission{
			file: ".claude/settings.json", pointer: "/permissions/allow", rules: []string{"Bash(notch *)"},
		},
	}
}

func codex() host {
	return host{
		name: Codex, skill: sharedSkill, agents: ".codex/agents", agentTemplate: "codex-agent.toml",
		settings: ".codex/hooks.json", tools: "Bash|apply_patch", unit: time.Second, fallback: "exit 1",
		start: "SessionStart", beforeTool: "PreToolUse", stop: "Stop", nestsDenial: true,
		permission: permission{file: ".codex/rules/notch.rules", template: "codex.rules"},
		advice:     "Codex skips the hooks until you trust them: open /hooks there.",
	}
}

func gemini() host {
	return host{
		name: Gemini, memory: "GEMINI.md", imports: "@./AGENTS.md", skill: sharedSkill,
		agents: ".gemini/agents", agentTemplate: "gemini-agent.md", ignoreFile: ".geminiignore",
		settings: ".gemini/settings.json", comments: true, off: "/hooksConfig/enabled", offValue: "false",
		tools: "^(run_shell_command|replace|write_file)$", unit: time.Millisecond, fallback: "exit 1",
		start: "SessionStart", beforeTool: "BeforeTool", stop: "AfterAgent",
		permission: permission{
			file: ".gemini/settings.json", comments: true,
			// The line that lands a task first leaves its worktree.
			pointer: "/tools/allowed", rules: []string{"run_shell_command(notch)", "run_shell_command(cd)"},
		},
	}
}

func openCode() host {
	return host{
		name: OpenCode, skill: sharedSkill, agents: ".opencode/agents", agentTemplate: "opencode-agent.md",
		plugin: ".opencode/plugins/notch.js", start: "start", beforeTool: "tool", stop: "stop",
		permission: permission{
			file: ".opencode/opencode.json", comments: true,
			pointer: "/permission/bash", rules: []string{"notch *"}, keyed: true,
		},
	}
}

func named(name Name) (host, error) {
	for _, h := range hosts() {
		if strings.EqualFold(string(h.name), string(name)) {
			return h, nil
		}
	}
	problem := fmt.Sprintf("notch knows no host called %q", name)
	if name == "" {
		problem = "name a host"
	}
	return host{}, &state.Error{
		Exit: state.ExitBadInput, Code: errcode.Usage, Fix: "notch setup --help",
		Message: fmt.Sprintf("%s. The hosts are %s; tell any other agent to run `notch prime`",
			problem, strings.Join(Names(), ", ")),
	}
}
