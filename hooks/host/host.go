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
	Claude Name = "claude"
	Codex  Name = "codex"
	Gemini Name = "gemini"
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
	// memory is the file that the host reads in place of AGENTS.md, and imports the line that has it read both.
	memory, imports string
	skill           string
	// agents is the folder of subagent definitions, and agentTemplate the file under files/ that gives their form.
	agents, agentTemplate string

	settings string
	comments bool // whether the host reads settings that have them
	// off points at the setting that turns every hook off when it has the value offValue.
	off, offValue string
	// tools matches the tools that edit or run commands. Timeouts are counted in unit.
	tools string
	unit  time.Duration

	start, beforeTool, stop eventName
	// nestsDenial is whether a tool is denied under hookSpecificOutput, and not as a stop is.
	nestsDenial bool
	// advice is what a person has yet to do or know.
	advice string
}

type eventName string

const sharedSkill = ".agents/skills/notch/SKILL.md"

func hosts() []host {
	return []host{
		{
			name: Claude, memory: "CLAUDE.md", imports: "@AGENTS.md", skill: ".claude/skills/notch/SKILL.md",
			agents: ".claude/agents", agentTemplate: "claude-agent.md",
			settings: ".claude/settings.json", off: "/disableAllHooks", offValue: "true",
			tools: "Bash|Monitor|Edit|MultiEdit|Write", unit: time.Second,
			start: "SessionStart", beforeTool: "PreToolUse", stop: "Stop", nestsDenial: true,
		},
		{
			name: Codex, skill: sharedSkill, agents: ".codex/agents", agentTemplate: "codex-agent.toml",
			settings: ".codex/hooks.json", tools: "Bash|apply_patch", unit: time.Second,
			start: "SessionStart", beforeTool: "PreToolUse", stop: "Stop", nestsDenial: true,
			advice: "Codex skips the hooks until you trust them: open /hooks there. " +
				"Its sandbox keeps .git read-only, so it will ask to run notch's transitions outside it.",
		},
		{
			name: Gemini, memory: "GEMINI.md", imports: "@./AGENTS.md", skill: sharedSkill,
			agents: ".gemini/agents", agentTemplate: "gemini-agent.md",
			settings: ".gemini/settings.json", comments: true, off: "/hooksConfig/enabled", offValue: "false",
			tools: "^(run_shell_command|replace|write_file)$", unit: time.Millisecond,
			start: "SessionStart", beforeTool: "BeforeTool", stop: "AfterAgent",
			advice: "Gemini CLI reads no file that git ignores. " +
				"If tasks get worktrees, add the line !/.worktrees/ to .geminiignore.",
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
