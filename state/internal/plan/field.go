package plan

import "strings"

// key is a kind of metadata.
type key uint8

const (
	otherKey key = iota
	filesKey
	purposeKey
	leverageKey
	requirementsKey
	dependsOnKey
	dependenciesKey // which some authors use for libraries
	dependsKey      // written only for what the order of the document does not show
	testFocusKey
	tddSkipKey
	phaseReviewKey
	promptKey
	verifyKey
	runKey
	expectedKey
	architectureKey
	roleKey
	contextKey
	producesKey
	statusKey
)

const longestKey = 32

// keyOf ignores the letter case, spaces and punctuation of a name.
func keyOf(name string) key {
	letters := make([]byte, 0, longestKey)
	for i := range len(name) {
		if isAlnum(name[i]) {
			letters = append(letters, name[i]|0x20)
		}
	}
	switch string(letters) {
	case "file", "files", "filestocreate", "filestomodify", "filestocreatemodify", "filestochange", "newfile", "newfiles":
		return filesKey
	case "purpose":
		return purposeKey
	case "leverage":
		return leverageKey
	case "requirements", "requirement":
		return requirementsKey
	case "dependson":
		return dependsOnKey
	case "dependencies", "dependency":
		return dependenciesKey
	case "depends":
		return dependsKey
	case "testfocus":
		return testFocusKey
	case "tddskip":
		return tddSkipKey
	case "phasereview":
		return phaseReviewKey
	case "prompt":
		return promptKey
	case "verify":
		return verifyKey
	case "run":
		return runKey
	case "expected", "expect", "expectedoutput", "expectedresult":
		return expectedKey
	case "architecture":
		return architectureKey
	case "role":
		return roleKey
	case "contextfrom":
		return contextKey
	case "produces":
		return producesKey
	case "status":
		return statusKey
	default:
		return otherKey
	}
}

// head is the "Key:" that opens a field.
type head struct {
	key    key
	name   string
	mark   string // the emphasis before the key
	closed bool   // the emphasis ends with the key, not with the value
	rest   string // the end of the text, from the value on
}

func isEmphasis(c byte) bool { return c == '*' || c == '_' || c == '\\' }

func hasColon(text string) bool {
	return strings.IndexByte(text, ':') >= 0 || strings.Contains(text, "：")
}

// readHead reads "Key:" in any emphasis at the start of text.
func readHead(text string) (head, bool) {
	mark, text := cutWhile(text, isEmphasis)
	name, _ := cutWhile(text[:min(len(text), longestKey)], func(c byte) bool {
		return isLetter(c) || c == ' ' || c == '(' || c == ')' || c == '-' || c == '/' || c == '_'
	})
	name = strings.TrimRight(name, "_")
	closing, rest := cutWhile(text[len(name):], isEmphasis)
	rest, ok := cutWord(rest, ":", "：")
	if !ok || !startsWith(name, isLetter) {
		return head{}, false
	}
	h := head{key: keyOf(name), name: name, mark: strings.TrimPrefix(mark, `\`), closed: closing != ""}
	if !h.closed && mark != "" {
		rest, h.closed = strings.CutPrefix(rest, mark)
	}
	h.rest = trimLeft(rest)
	return h, true
}

// trimValue removes the space and closing emphasis from the end of a value.
func (h head) trimValue(value string) string {
	value = strings.TrimSpace(value)
	if h.closed || h.mark == "" {
		return value
	}
	for _, end := range [...]string{value, strings.TrimSuffix(value, ".")} {
		if inner, ok := strings.CutSuffix(end, h.mark); ok {
			return strings.TrimSpace(strings.TrimSuffix(inner, `\`))
		}
	}
	return value
}

// field is one piece of a task's metadata.
type field struct {
	key   key
	line  int    // the index of its first line
	value string // a line for each item of a list under the key
}

// readFields finds every task's metadata, and reads the part that ordering needs.
func (p *Plan) readFields() {
	s := p.src
	var spare slab[field]
	for i := 0; i < len(s.lines); i++ {
		t := p.owner(i)
		switch kind := s.lines[i].kind; {
		case t == nil:
		case i == t.Line-1:
			t.fields = spare.take(1)
			t.readTitleFields()
		case kind == textLine || kind == bulletLine:
			line := s.line(i)
			if !hasColon(line) {
				continue
			}
			text, _ := cutBullet(strings.TrimSpace(line))
			if h, ok := readHead(text); ok && h.key != otherKey && h.key != statusKey {
				i = t.readField(i, h)
			}
		case kind == boxLine && hasColon(s.line(i)):
			if h, ok := readHead(s.stepText(i)); ok && (h.key == verifyKey || h.key == runKey && t.Heading) {
				t.readField(i, h)
			}
		}
	}
	for _, t := range p.Tasks {
		p.readMark(t)
		t.readFiles()
		p.readVerify(t)
	}
}

// readTitleFields moves metadata in emphasis from the title to the fields.
func (t *Task) readTitleFields() {
	if at, h := nextHead(t.Title); at > 0 && h.mark == "_" {
		t.Title = strings.TrimSpace(t.Title[:at])
		t.addFields(t.Line-1, h, h.rest)
	}
}

// readField reads the field that opens on line at, and returns its last line.
func (t *Task) readField(at int, h head) int {
	value, last := h.rest, at
	if h.key == promptKey {
		value, last = t.src.promptValue(at, h)
	} else if h.key != verifyKey && h.key != runKey {
		value, last = t.src.value(at, h)
	}
	t.addFields(at, h, value)
	return last
}

// addFields adds a field, and any that follow it in value in emphasis of their own.
func (t *Task) addFields(line int, h head, value string) {
	if h.key != promptKey {
		value = withoutComments(value)
	}
	for h.key != promptKey {
		at, next := nextHead(value)
		if at < 0 {
			break
		}
		t.fields = append(t.fields, field{h.key, line, h.trimValue(strings.TrimSuffix(strings.TrimRight(value[:at], " |,;·"), " /"))})
		h, value = next, next.rest
	}
	t.fields = append(t.fields, field{h.key, line, h.trimValue(value)})
}

// nextHead returns the first key in emphasis that follows a space in text, or -1.
func nextHead(text string) (int, head) {
	if !strings.Contains(text, ":") {
		return -1, head{}
	}
	for i := 0; i < len(text); i++ {
		if text[i] == '`' {
			i += skipCode(text[i:]) - 1
		} else if i > 0 && text[i-1] == ' ' && isEmphasis(text[i]) {
			if h, ok := readHead(text[i:]); ok && isUpper(h.name[0]) {
				return i, h
			}
		}
	}
	return -1, head{}
}

// value returns the value that opens on line at, and its last line. It runs on
// over wrapped lines, and over the list under a key that has no value of its own.
func (s *source) value(at int, h head) (value string, last int) {
	listed := h.trimValue(h.rest) == ""
	var text strings.Builder
	for last = at; ; {
		i := last + 1
		if listed {
			i = s.nextFilled(last)
		}
		if i == len(s.lines) || s.lines[i].owner != s.lines[at].owner {
			break
		}
		body, bulleted := cutBullet(s.body(i))
		next, keyed := readHead(body)
		if keyed && next.key != otherKey && (next.key != verifyKey || h.key != filesKey || !isFileToCheck(next.rest)) {
			break
		}
		switch {
		case bulleted && listed && s.inListUnder(i, at):
			text.WriteByte('\n')
		case !keyed && i == last+1 && s.wraps(i, at, h):
			text.WriteByte(' ')
		default:
			return h.rest + text.String(), last
		}
		text.WriteString(body)
		last = i
	}
	return h.rest + text.String(), last
}

// inListUnder reports whether line i is an item of a list that the key on line at introduces.
func (s *source) inListUnder(i, at int) bool {
	l, key := s.lines[i], s.lines[at]
	return l.kind == bulletLine && (l.indent > key.indent || l.indent == key.indent && key.kind == textLine)
}

// wraps reports whether line i continues the line before it, in the field of line at.
func (s *source) wraps(i, at int, h head) bool {
	if s.lines[i].kind != textLine {
		return false
	}
	before := s.body(i - 1)
	unclosed := h.trimValue(before) == before && h.trimValue(s.body(i)) != s.body(i)
	return s.lines[i].indent > s.lines[at].indent || unclosed || strings.HasSuffix(before, ",")
}

// promptValue is value for a prompt, which may hold paragraphs, lists and code.
func (s *source) promptValue(at int, h head) (value string, last int) {
	last = at
	closed := func() bool { return h.trimValue(s.body(last)) != s.body(last) }
	for i := s.nextFilled(at); i < len(s.lines) && s.lines[i].owner == s.lines[at].owner; i = s.nextFilled(i) {
		l := s.lines[i]
		body, _ := cutBullet(s.body(i))
		next, _ := readHead(body)
		isField := next.key != otherKey && next.key != roleKey && (next.mark != "" || l.indent <= s.lines[at].indent)
		inside := l.indent > s.lines[at].indent || l.kind == textLine && i == last+1
		if l.kind != codeLine && (isField || !inside || l.kind == boxLine || closed()) {
			break
		}
		last = i
	}
	if last == at {
		return h.rest, at
	}
	return h.rest + "\n" + s.join(span{at + 1, last + 1}, int(s.lines[s.nextFilled(at)].indent)), last
}
