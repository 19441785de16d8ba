package field

import (
	"slices"
	"strings"

	"github.com/notch/notch/state/internal/lex"
	"github.com/notch/notch/state/internal/markdown"
	"github.com/notch/notch/state/internal/plan/command"
	"github.com/notch/notch/state/internal/plan/item"
)

// Commands returns the entries of a Verify or Run field, from its own line and the lines under it, and the index of the
// field's last line. inTitle says that the field is on the task's title line; the lines below then belong to it only if
// it has no value of its own.
func Commands(doc *markdown.Document, f Field, inTitle bool) (entries []command.Entry, last int) {
	value, last := wrapped(doc, f.Line, f.Value, f.Line)
	entries = commandsIn(value, f.Line, true)
	introduces := value == "" || isLabel(value, entries)
	if introduces || !inTitle {
		var under []command.Entry
		under, last = commandsUnder(doc, f, last, introduces)
		if introduces && slices.ContainsFunc(under, command.Entry.IsCommand) {
			entries = nil
		}
		entries = append(entries, under...)
	}
	return command.InOneShell(entries), last
}

// isLabel reports whether text, which holds these entries, only introduces the lines under it.
func isLabel(text string, entries []command.Entry) bool {
	return strings.HasSuffix(strings.TrimRight(text, "*_"), ":") &&
		!slices.ContainsFunc(entries, command.Entry.IsCommand)
}

// wrapped joins text, which is the end of line at, with the following lines that continue it. It also returns the index
// of the last line used. key is the line of the field's key.
func wrapped(doc *markdown.Document, at int, text string, key int) (whole string, last int) {
	parts := []string{text}
	for last = at; text != "" && IsProse(doc, last+1, key); last++ {
		line := parts[len(parts)-1]
		unfinished := strings.HasSuffix(line, `\`) || strings.HasSuffix(line, "&&") || strings.HasSuffix(line, "`,") ||
			strings.HasSuffix(line, "` and") || last == at && strings.Count(line, "`")%2 == 1
		if !unfinished {
			break
		}
		parts[len(parts)-1] = strings.TrimSpace(strings.TrimSuffix(line, `\`))
		parts = append(parts, doc.Body(last+1))
	}
	return strings.Join(parts, " "), last
}

// commandsUnder reads the list items, lines and fences that follow line last of a field. If the field's own line does
// not introduce them, only lines indented under it count, and only unmistakable commands are run.
func commandsUnder(doc *markdown.Document, f Field, last int, introduced bool) (entries []command.Entry, end int) {
	first := doc.NextNonBlank(last)
	commandAt := -1       // the line of the last command; what is indented under it describes it
	inOtherField := false // as in the lines of an Expected under a command
	for i := first; doc.SameOwner(i, f.Line); i = doc.NextNonBlank(last) {
		line := doc.Lines[i]
		describes := commandAt >= 0 && line.Indent > doc.Lines[commandAt].Indent
		outside := !introduced && line.Indent <= doc.Lines[f.Line].Indent
		if outside || !describes && !continuesField(doc, f, i, first, last) {
			break
		}
		listed := introduced && !describes
		inOtherField = inOtherField && describes
		continuesRemark := line.Kind == markdown.TextLine && i == last+1 && !strings.HasSuffix(doc.Body(last), "`")
		var found []command.Entry
		if line.Kind == markdown.FenceLine {
			last = doc.FenceEnd(i)
			found = fenceEntries(doc, i, listed)
		} else {
			text := markdown.WithoutComments(item.Text(doc, i))
			h, _ := ReadHead(text)
			if h.Key == f.Key {
				break // it is a field of its own
			}
			inOtherField = inOtherField || h.Key != OtherKey && h.Key != RunKey
			text, last = wrapped(doc, i, text, f.Line)
			found = commandsIn(text, i, false)
			if isLabel(text, found) {
				continue
			}
		}
		if !listed {
			found = demoteDoubtful(found)
		}
		if !listed && (inOtherField || continuesRemark) {
			found = slices.DeleteFunc(found, func(e command.Entry) bool { return !e.IsCommand() })
		}
		if !describes && slices.ContainsFunc(found, command.Entry.IsCommand) {
			commandAt = i
		}
		entries = append(entries, found...)
	}
	return entries, last
}

// fenceEntries reads the code fence on line at. Unless it is an item of the field's list, a fence is taken for sample
// output, and gives an entry only if its language is a shell's.
func fenceEntries(doc *markdown.Document, at int, listed bool) []command.Entry {
	e := command.Entry{Line: at, Text: strings.TrimSpace(doc.FenceText(at))}
	if listed {
		e.Command = Script(doc, at)
	} else if fence, _ := doc.FenceAt(at); fence.Info == "" || Script(doc, at) == "" {
		return nil
	}
	return []command.Entry{e}
}

// demoteDoubtful turns into prose each entry that may just describe the command above it.
func demoteDoubtful(entries []command.Entry) []command.Entry {
	for i, e := range entries {
		if !command.Likely(e.Command) {
			entries[i] = command.Entry{Line: e.Line, Text: e.Text, Aside: !e.IsCommand()}
		}
	}
	return entries
}

// continuesField reports whether line i belongs to the block that opens on line first, and was read through line last.
func continuesField(doc *markdown.Document, f Field, i, first, last int) bool {
	line := doc.Lines[i]
	key := doc.Lines[f.Line]
	opening := doc.Lines[first]
	indented := line.Indent > key.Indent
	switch line.Kind {
	case markdown.FenceLine:
		fence, _ := doc.FenceAt(i)
		namedShell := fence.Info != "" && Script(doc, i) != ""
		isList := opening.Kind != markdown.TextLine && opening.Kind != markdown.FenceLine
		inList := isList && line.Indent > opening.Indent
		return i == first || inList || namedShell && doc.Kind(last) == markdown.CodeLine
	case markdown.TextLine:
		followsText := i == last+1 && doc.Kind(last) == markdown.TextLine
		return IsProse(doc, i, f.Line) && (i == first || indented || followsText)
	case markdown.BulletLine, markdown.BoxLine:
		h, keyed := ReadHead(item.Text(doc, i))
		_, isStep := item.StepAt(doc, i)
		beside := line.Indent == key.Indent && key.Kind == markdown.TextLine && opening.Kind != markdown.FenceLine
		// A list whose author did not indent it stands beside the key's own bullet, up to the next field.
		unindented := key.Kind == markdown.BulletLine && !lex.StartsWith(doc.Body(f.Line), lex.IsDigit) &&
			line.Kind == markdown.BulletLine && line.Indent == key.Indent && opening.Indent == key.Indent &&
			opening.Kind == markdown.BulletLine && (!keyed || strings.Contains(h.Rest, "`"))
		return (indented || beside || unindented) && !isStep && (h.Key == OtherKey || h.Key == RunKey)
	default:
		return false
	}
}

// Script returns the shell fence that opens on line at as one command, or "".
func Script(doc *markdown.Document, at int) string {
	if at == len(doc.Lines) || doc.Kind(at) != markdown.FenceLine {
		return ""
	}
	f, _ := doc.FenceAt(at)
	language, _, _ := strings.Cut(strings.ToLower(f.Info), " ")
	if !slices.Contains([]string{"", "sh", "bash", "zsh", "shell", "console"}, language) {
		return ""
	}
	script := strings.TrimSpace(doc.FenceText(at))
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
			typed = append(typed, command)
			continued = strings.HasSuffix(line, `\`)
		}
	}
	return strings.Join(typed, "\n")
}

// IsProse reports whether line i is plain text, and belongs to the same task as line of.
func IsProse(doc *markdown.Document, i, of int) bool {
	if !doc.SameOwner(i, of) || doc.Kind(i) != markdown.TextLine {
		return false
	}
	_, keyed := ReadHead(doc.Body(i))
	return !keyed && !lex.StartsWith(doc.Body(i), markdown.IsEmphasis) && !lex.OpensWith(doc.Body(i), "step")
}

// commandsIn returns the commands in one line of text, or else the text as prose.
func commandsIn(text string, line int, opening bool) []command.Entry {
	if text == "" {
		return nil
	}
	rest, instructs := withoutLeadIn(markdown.TrimEmphasis(text))
	var entries []command.Entry
	if spans := strings.TrimLeft(rest, "*_"); strings.HasPrefix(spans, "`") && !isFileToCheck(spans) {
		entries = command.InSpans(spans, opening && strings.HasPrefix(text, "`"), instructs)
	} else if !strings.Contains(rest, "`") {
		entries = command.Bare(rest)
	}
	for i := range entries {
		e := &entries[i]
		e.Line = line
		if !e.Opening && command.Serves(e.Command) {
			e.Command = ""
		}
	}
	if len(entries) == 0 {
		return []command.Entry{{Line: line, Text: text}}
	}
	if !slices.ContainsFunc(entries[1:], command.Entry.IsCommand) {
		entries[0].Text = text
	}
	return entries
}

// withoutLeadIn drops a label such as "Unit tests:", and reports whether it then dropped a verb such as "run".
func withoutLeadIn(text string) (rest string, instructs bool) {
	if h, ok := ReadHead(text); ok && h.Rest != "" {
		code, _, _ := markdown.CutCodeSpan(h.Rest)
		labelsCommand := command.Likely(code) &&
			!lex.OpensWith(h.Name, "output", "prints", "not", "do", "never", "note")
		if h.Key == RunKey || h.Key == OtherKey && labelsCommand {
			text = h.Rest
		}
	}
	if rest, ok := lex.CutWord(text, "run", "execute", "then run"); ok && lex.StartsWithSpace(rest) {
		return lex.TrimLeft(rest), true
	}
	return text, false
}
