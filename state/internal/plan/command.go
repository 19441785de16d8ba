package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/notch/notch/state/internal/command"
)

// NotRun is a part of a Verify field that is never run: prose, or a command that cannot serve as a check.
type NotRun struct {
	Line int
	Text string // as written
}

// Explain quotes the text, says that it is not run, and says how to have it run.
func (n NotRun) Explain(id ID) string {
	advice := "check it yourself, or write a command that must pass, alone in backticks"
	if command.Publishes(n.Text) {
		advice = "a check may not commit or push"
	}
	return fmt.Sprintf("task %s has a Verify that will not be run, %s: %s", id, quote(n.Text), advice)
}

func (p *Plan) readVerify(t *Task) {
	for _, f := range t.fields {
		if f.key != verifyKey {
			continue
		}
		entries, _ := t.entries(f)
		for _, e := range entries {
			expectsFailure := !e.opening && saysFailure(e.remark)
			if e.command == "" || expectsFailure || command.Publishes(e.command) {
				t.NotRun = append(t.NotRun, NotRun{e.line + 1, e.text})
			} else {
				t.Verify = append(t.Verify, e.command)
			}
		}
	}
	if t.Mark == Done {
		return
	}
	for _, n := range t.NotRun {
		p.report(n.Line, CodeUnreadVerify, string(t.ID)+" "+n.Text, n.Explain(t.ID))
	}
}

// entry is one command of a Verify or Run field, or one piece of prose.
type entry struct {
	line    int
	text    string // as written
	command string // "" for prose
	remark  string // what is said after the command
	opening bool   // its code span opens the field's own value, which is the plainest way to give a command
	aside   bool   // a command that is only mentioned, after one that runs
}

func (e entry) isCommand() bool { return e.command != "" }

// entries returns what a Verify or Run field holds, on its line and under it, and the last line of that.
func (t *Task) entries(f field) (entries []entry, last int) {
	s := t.src
	value, last := s.wrapped(f.line, f.value, f.line)
	entries = entriesIn(value, f.line, true)
	introduces := value == "" || isLabel(value, entries)
	if introduces || f.line != t.Line-1 {
		var under []entry
		under, last = s.entriesUnder(f, last, introduces)
		if introduces && slices.ContainsFunc(under, entry.isCommand) {
			entries = nil
		}
		entries = append(entries, under...)
	}
	return inOneShell(entries), last
}

// isLabel reports whether text, which holds these entries, only introduces the lines under it.
func isLabel(text string, entries []entry) bool {
	return strings.HasSuffix(strings.TrimRight(text, "*_"), ":") && !slices.ContainsFunc(entries, entry.isCommand)
}

// wrapped returns text, which ends line at, with the lines that continue it, and the last of those.
func (s *source) wrapped(at int, text string, key int) (whole string, last int) {
	parts := []string{text}
	for last = at; text != "" && s.isProse(last+1, key); last++ {
		line := parts[len(parts)-1]
		unfinished := strings.HasSuffix(line, `\`) || strings.HasSuffix(line, "&&") || strings.HasSuffix(line, "`,") ||
			strings.HasSuffix(line, "` and") || last == at && strings.Count(line, "`")%2 == 1
		if !unfinished {
			break
		}
		parts[len(parts)-1] = strings.TrimSpace(strings.TrimSuffix(line, `\`))
		parts = append(parts, s.body(last+1))
	}
	return strings.Join(parts, " "), last
}

// entriesUnder reads the list, lines or fences that follow line last of a field. Unless
// the field's own line introduces them, only commands that are indented under it count.
func (s *source) entriesUnder(f field, last int, introduced bool) (entries []entry, end int) {
	first := s.nextFilled(last)
	commandAt := -1 // the line of the last command; what is indented under it describes it
	for i := first; i < len(s.lines) && s.lines[i].owner == s.lines[f.line].owner; i = s.nextFilled(last) {
		line := s.lines[i]
		describes := commandAt >= 0 && line.indent > s.lines[commandAt].indent
		if !introduced && line.indent <= s.lines[f.line].indent || !describes && !s.continuesField(f, i, first, last) {
			break
		}
		var found []entry
		if line.kind == fenceLine {
			last = s.fenceEnd(i)
			if !describes && introduced {
				found = []entry{{line: i, text: strings.TrimSpace(s.fenced(i)), command: s.script(i)}}
			}
		} else {
			text := withoutComments(s.stepText(i))
			if h, _ := readHead(text); h.key == f.key {
				break // it is a field of its own
			}
			text, last = s.wrapped(i, text, f.line)
			found = entriesIn(text, i, false)
			if isLabel(text, found) {
				continue
			}
		}
		if describes || !introduced {
			found = slices.DeleteFunc(found, func(e entry) bool { return !command.Likely(e.command) })
		}
		if !describes && slices.ContainsFunc(found, entry.isCommand) {
			commandAt = i
		}
		entries = append(entries, found...)
	}
	return entries, last
}

// continuesField reports whether line i belongs to the block that opens on line first, and was read through line last.
func (s *source) continuesField(f field, i, first, last int) bool {
	line, key, opening := s.lines[i], s.lines[f.line], s.lines[first]
	indented := line.indent > key.indent
	switch line.kind {
	case fenceLine:
		fence, _ := s.fenceAt(i)
		namedShell := fence.info != "" && s.script(i) != ""
		inList := opening.kind != textLine && opening.kind != fenceLine && line.indent > opening.indent
		return i == first || inList || namedShell && s.lines[last].kind == codeLine
	case textLine:
		return s.isProse(i, f.line) && (i == first || indented || i == last+1 && s.lines[last].kind == textLine)
	case bulletLine, boxLine:
		h, _ := readHead(s.stepText(i))
		_, isStep := s.stepAt(i)
		beside := line.indent == key.indent && key.kind == textLine && opening.kind != fenceLine
		return (indented || beside) && !isStep && (h.key == otherKey || h.key == runKey)
	default:
		return false
	}
}

// inOneShell joins the commands of a field into one if some, such as "cd web", only prepare for the others.
func inOneShell(entries []entry) []entry {
	first := slices.IndexFunc(entries, func(e entry) bool { return command.Prepares(e.command) })
	if first < 0 {
		return entries
	}
	var commands []string
	joined := entries[first]
	kept := slices.Clone(entries[:first+1])
	for _, e := range entries[first:] {
		if e.isCommand() && !command.Publishes(e.command) {
			commands = append(commands, e.command)
			joined.remark = e.remark
		} else {
			kept = append(kept, e)
		}
	}
	if len(commands) > 1 {
		joined.command = strings.Join(commands, " && ")
		joined.text = joined.command
		kept[first] = joined
	}
	return kept
}

// fenceEnd returns the closing line of the fence that opens on line at.
func (s *source) fenceEnd(at int) int {
	end := at + 1
	for end+1 < len(s.lines) && s.lines[end+1].kind == codeLine {
		end++
	}
	return end
}

// fenced returns what the fence that opens on line at holds, less the fence's indent.
func (s *source) fenced(at int) string {
	f, _ := s.fenceAt(at)
	return s.join(span{at + 1, s.fenceEnd(at)}, f.indent)
}

// script returns the shell fence that opens on line at as one command, or "".
func (s *source) script(at int) string {
	if at == len(s.lines) || s.lines[at].kind != fenceLine {
		return ""
	}
	f, _ := s.fenceAt(at)
	language, _, _ := strings.Cut(strings.ToLower(f.info), " ")
	if !slices.Contains([]string{"", "sh", "bash", "zsh", "shell", "console"}, language) {
		return ""
	}
	script := strings.TrimSpace(s.fenced(at))
	if strings.HasPrefix(script, "$ ") {
		script = typedLines(script)
	}
	if script == "" {
		return ""
	}
	return "set -e\n" + script
}

// typedLines returns the commands of a terminal transcript, without their output.
func typedLines(transcript string) string {
	var typed []string
	continued := false
	for line := range strings.SplitSeq(transcript, "\n") {
		if command, ok := strings.CutPrefix(line, "$ "); ok || continued {
			typed, continued = append(typed, command), strings.HasSuffix(line, `\`)
		}
	}
	return strings.Join(typed, "\n")
}
