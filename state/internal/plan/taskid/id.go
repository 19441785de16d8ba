// Package taskid reads the IDs of tasks and phases, as plans write them in titles and dependencies.
package taskid

import (
	"strings"
	"unicode/utf8"

	"github.com/notch/notch/state/internal/lex"
)

// ID identifies a task. It is safe as a file or branch name: at most 64 of
// [A-Za-z0-9._-], starting with a letter or digit, with no "..", and ending
// in neither "." nor ".lock".
type ID string

// MaxLength is the length of the longest ID.
const MaxLength = 64

// Valid reports whether id is safe as a file or branch name. Every parsed ID is.
func (id ID) Valid() bool {
	s := string(id)
	_, rest := lex.CutWhile(s, isIDByte)
	return lex.StartsWith(s, lex.IsAlnum) && rest == "" && len(s) <= MaxLength &&
		!strings.Contains(s, "..") && !strings.HasSuffix(s, ".") && !strings.HasSuffix(s, ".lock")
}

func isIDByte(c byte) bool { return lex.IsAlnum(c) || c == '.' || c == '-' || c == '_' }

// Label is what may be an ID at the start of a checkbox's or heading's text.
type Label struct {
	ID           ID
	Rest         string // the text after it
	OpenEmphasis string // emphasis that opens before it and closes in rest
	Certain      bool   // prose never begins like this, so it is an ID whatever else the file holds
	Named        bool   // it follows the word "Task"
	Ended        bool   // punctuation or emphasis sets it off from the title
	Colon        bool   // that punctuation has a colon
	Star         bool   // an optional task's star follows it
}

// cutTaskWord cuts off "Task", in the languages that plans are commonly written in.
func cutTaskWord(s string) (rest string, ok bool) {
	rest, ok = lex.CutWord(s, "task", "tarea", "tarefa", "tâche", "aufgabe", "任务", "任務", "タスク")
	if !ok || strings.HasPrefix(rest, "-") || strings.HasPrefix(rest, "_") { // "TASK-001" is all ID
		return s, false
	}
	return strings.TrimPrefix(lex.TrimLeft(rest), "#"), true
}

// ReadLabel returns the zero label unless text opens with something shaped like an ID.
func ReadLabel(text string) Label {
	var l Label
	l.OpenEmphasis, text = lex.CutWhile(text, func(c byte) bool { return c == '*' || c == '_' || c == '~' || c == '[' })
	if !lex.StartsWith(text, lex.IsDigit) {
		text, l.Named = cutTaskWord(text)
	}
	token, rest := cutToken(text)
	l.ID = ID(token)
	l.Rest = rest
	if !l.ID.Valid() || !l.cutEnding() {
		return Label{}
	}
	switch {
	case l.Named:
		l.Certain = true
		if !strings.ContainsAny(token, lex.Digits) && (len(token) > 1 || !lex.IsUpper(token[0]) || !l.Ended) {
			return Label{}
		}
	case lex.IsDigit(token[0]) && IsNumbering(token):
		l.Certain = l.Ended || strings.Contains(token, ".") && !isMeasure(token, l.Rest)
	case isLettered(token):
		l.Certain = isSurelyLettered(token) || rest == "." ||
			strings.HasPrefix(rest, ".") && lex.StartsWithSpace(rest[1:])
	default:
		return Label{}
	}
	return l
}

// IDTag opens an ID that follows a checkbox's number, as in "3. [ID: DRAFT-002] Title". The number is there only for
// tools that hide unnumbered checkboxes.
const IDTag = "[ID: "

// Spelled returns the label with the ID that its tag gives, if it has one.
func (l Label) Spelled() Label {
	tagged, found := strings.CutPrefix(l.Rest, IDTag)
	if !found || !l.Ended || strings.Trim(string(l.ID), lex.Digits) != "" {
		return l
	}
	id, rest, closed := strings.Cut(tagged, "] ")
	if closed && ID(id).Valid() {
		l.ID, l.Rest, l.Certain = ID(id), lex.TrimLeft(rest), true
	}
	return l
}

// cutToken cuts off what could be an ID, less its last dot.
func cutToken(text string) (token, rest string) {
	token, _ = lex.CutWhile(text, isIDByte)
	if dot := strings.LastIndexByte(token, '.'); dot > 0 && lex.IsDigit(token[dot-1]) &&
		len(token) > dot+2 && lex.IsUpper(token[dot+1]) && lex.IsLower(token[dot+2]) {
		token = token[:dot] // "1.Title"
	}
	token = strings.TrimRight(token, "._-")
	return token, text[len(token):]
}

// cutEnding takes the punctuation and emphasis after the ID out of rest, and
// reports whether the ID ends there, as "100%" and "1/2" do not.
func (l *Label) cutEnding() bool {
	ending, rest := lex.CutWhile(l.Rest, func(c byte) bool { return strings.IndexByte(`.\:)]*_~`, c) >= 0 })
	if after, ok := strings.CutPrefix(rest, "："); ok {
		ending = ":"
		rest = after
	}
	l.Colon = strings.Contains(ending, ":")
	l.Star = !strings.Contains(l.OpenEmphasis, "*") && strings.Count(ending, "*") == 1
	if strings.ContainsAny(ending, "]*_~") {
		l.OpenEmphasis = ""
	}
	l.Ended = ending != ""
	l.Rest = lex.TrimLeft(rest)
	if rest == "" || lex.StartsWithSpace(rest) {
		return true
	}
	if rest[0] >= utf8.RuneSelf { // Chinese and Japanese put no space before the title
		return true
	}
	return l.Ended && !lex.IsDigit(rest[0])
}

// IsNumbering reports whether token is shaped like 1, 1.1, 3.6a, 5A.1.1, 2.b, 1-1 or 1.1-fix.
func IsNumbering(token string) bool {
	token, suffix, hyphen := strings.Cut(token, "-")
	if dotted := strings.Contains(token, "."); hyphen && dotted == lex.StartsWith(suffix, lex.IsDigit) {
		return false // a range such as "1.1-1.3", or a word such as "3-way"
	}
	if strings.HasSuffix(token, "x") {
		return false // a factor such as "1.5x", or a version such as "2.x"
	}
	first := true
	for part := range strings.SplitSeq(token, ".") {
		digits, rest := lex.CutDigits(part)
		letters, rest := lex.CutWhile(rest, lex.IsLetter)
		_, rest = lex.CutDigits(rest)
		if rest != "" || len(letters) > 1 && (first || digits != "" || !lex.IsUpper(letters[0])) {
			return false
		}
		first = false
	}
	return true
}

// isMeasure reports whether a dotted number could be a quantity, as in "2.5 seconds".
func isMeasure(token, rest string) bool {
	whole, fraction, _ := strings.Cut(token, ".")
	_, more := lex.CutDigits(fraction)
	return more == "" && whole != "0" && whole != "1" && lex.StartsWith(rest, lex.IsLower)
}

// Prefix returns the letters that an ID opens with: "T" for T-001, "" for 1.2.
func Prefix(id ID) string {
	prefix, _ := lex.CutWhile(string(id), func(c byte) bool { return !lex.IsDigit(c) })
	return strings.TrimRight(prefix, "._-")
}

// isLettered reports whether token is shaped like T001, P3.0 or RESEARCH-001. A range
// such as T001-T005 is not, nor is the name of a step or acceptance criterion.
func isLettered(token string) bool {
	prefix := Prefix(ID(token))
	if prefix == "" || len(prefix) == len(token) {
		return len(token) == 3 && lex.IsUpper(token[0]) && token[1] == '.' && lex.IsLower(token[2])
	}
	_, rest := lex.CutDigits(strings.TrimLeft(token[len(prefix):], "._-"))
	if _, tail, ok := strings.Cut(rest, "-"); ok && Prefix(ID(tail)) == prefix && tail != prefix {
		return false
	}
	if _, ext, ok := strings.Cut(rest, "."); ok && len(ext) > 1 && lex.IsLower(ext[0]) {
		return false // a file name
	}
	return prefix != "AC" && !strings.EqualFold(prefix, "step")
}

// isSurelyLettered tells T7, DRAFT-001 and P3.0 from S3, UTF-8 and V2.0, which can open a sentence.
func isSurelyLettered(token string) bool {
	prefix := Prefix(ID(token))
	if prefix != strings.ToUpper(prefix) || prefix == "V" {
		return false
	}
	digits, _ := lex.CutDigits(strings.TrimLeft(token[len(prefix):], "._-"))
	return prefix == "T" || prefix == "TASK" || len(digits) > 1 && digits[0] == '0' || strings.Contains(token, ".")
}

// Follows reports whether id comes straight after prev, as 1.3, 2, 2.1 and
// 1.2.1 do after 1.2. After "" comes any ID that can be a plan's first.
func Follows(prev, id ID) bool {
	if prev != "" && Prefix(prev) != Prefix(id) {
		return false
	}
	a, restA := lex.CutNumber(string(prev))
	b, restB := lex.CutNumber(string(id))
	for a == b && a >= 0 {
		a, restA = lex.CutNumber(restA)
		b, restB = lex.CutNumber(restB)
	}
	if b < 0 || b != a+1 && (a >= 0 || b != 1) {
		return false
	}
	b, restB = lex.CutNumber(restB)
	for b == 0 || b == 1 {
		b, restB = lex.CutNumber(restB)
	}
	return b < 0
}

// Normalize returns one spelling for an ID however it is written: T-001, t001 and
// T1 are alike, and so are "Task 3" and 3.
func Normalize(name string) string {
	name, _ = cutTaskWord(name)
	prefix := Prefix(ID(name))
	number := strings.TrimLeft(name[len(prefix):], "._-")
	for len(number) > 1 && number[0] == '0' && lex.IsDigit(number[1]) {
		number = number[1:]
	}
	if strings.EqualFold(prefix, "task") {
		prefix = ""
	}
	return strings.ToLower(prefix + number)
}

// Extends reports whether id is parent followed by a dot and more.
func Extends(id, parent ID) bool {
	rest, ok := strings.CutPrefix(string(id), string(parent))
	return ok && parent != "" && strings.HasPrefix(rest, ".")
}

// IsCriterion reports whether the ID, such as "AC-2", numbers an acceptance criterion.
func (id ID) IsCriterion() bool { return lex.OpensWith(string(id), "AC") }
