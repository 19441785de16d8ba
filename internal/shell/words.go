package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/notch/notch/internal/lazy"
)

// expansion is the placeholder for anything that the shell would expand, such as $HOME or $(date).
const expansion = "\x01"

// span is a range of bytes in the outermost script. The zero value marks a byte that has no place there.
type span struct{ start, end int }

// text is a part of a script without its quotes. Each byte knows where it was typed, however deeply it was quoted.
type text struct {
	value string
	from  []span
}

func verbatim(script string) text {
	t := text{value: script, from: make([]span, len(script))}
	for i := range t.from {
		t.from[i] = span{i, i + 1}
	}
	return t
}

func (t text) slice(start, end int) text { return text{t.value[start:end], t.from[start:end]} }

// word is one argument or assignment. It is quoted if it begins with a quote.
type word struct {
	text
	quoted bool
}

// wordLists returns the words of each simple command of a script, and every other word or comment as a list of one.
// What is not bash is split at the spaces outside quotes.
func wordLists(script text) [][]word {
	file, err := syntax.NewParser(syntax.KeepComments(true)).Parse(strings.NewReader(script.value), "")
	if err != nil {
		return [][]word{looseWords(script)}
	}
	var lists [][]word
	listed := map[*syntax.Word]bool{}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CallExpr:
			var words []word
			for _, argument := range node.Args {
				listed[argument] = true
				words = append(words, script.word("", argument))
			}
			lists = append(lists, words)
		case *syntax.Assign:
			if node.Name != nil && node.Value != nil {
				listed[node.Value] = true
				lists = append(lists, []word{script.word(node.Name.Value+"=", node.Value)})
			}
		case *syntax.ArrayExpr:
			var words []word
			for _, element := range node.Elems {
				if element.Value != nil {
					words = append(words, script.word("", element.Value))
				}
			}
			lists = append(lists, words)
		case *syntax.ParamExp:
			if node.Param != nil && node.Exp != nil && node.Exp.Word != nil && givesDefault(node.Exp.Op) {
				lists = append(lists, []word{script.word(node.Param.Value+"=", node.Exp.Word)})
			}
		case *syntax.Word:
			if !listed[node] {
				lists = append(lists, []word{script.word("", node)})
			}
		case *syntax.Comment:
			start, end := script.bounds(node)
			lists = append(lists, looseWords(script.slice(min(start+1, end), end)))
		}
		return true
	})
	return lists
}

func givesDefault(op syntax.ParExpOperator) bool {
	return op == syntax.DefaultUnset || op == syntax.DefaultUnsetOrNull ||
		op == syntax.AssignUnset || op == syntax.AssignUnsetOrNull
}

var looseWord = lazy.Regexp(`(?:"[^"]*"|'[^']*'|\S)+`)

func looseWords(script text) []word {
	var words []word
	for _, at := range looseWord().FindAllStringIndex(script.value, -1) {
		words = append(words, word{text: script.slice(at[0], at[1])})
	}
	return words
}

func (t text) bounds(node syntax.Node) (start, end int) {
	end = min(int(node.End().Offset()), len(t.value))
	return min(int(node.Pos().Offset()), end), end
}

// word unquotes one word of the script t, and puts prefix before it. The prefix has no place in the script.
func (t text) word(prefix string, node *syntax.Word) word {
	u := unquoter{script: t, value: []byte(prefix), from: make([]span, len(prefix))}
	u.addParts(node.Parts, false)
	start, end := t.bounds(node)
	quoted := prefix == "" && start < end && strings.IndexByte(`'"`, t.value[start]) >= 0
	return word{text{string(u.value), u.from}, quoted}
}

// unquoter builds the text of one word of a script.
type unquoter struct {
	script text
	value  []byte
	from   []span
}

// add appends one byte, which the script's bytes from start to end stand for.
func (u *unquoter) add(c byte, start, end int) {
	var whole span
	for _, part := range u.script.from[start:end] {
		if whole == (span{}) {
			whole.start = part.start
		}
		whole.end = max(whole.end, part.end)
	}
	u.value = append(u.value, c)
	u.from = append(u.from, whole)
}

func (u *unquoter) addParts(parts []syntax.WordPart, quoted bool) {
	for _, part := range parts {
		start, end := u.script.bounds(part)
		switch part := part.(type) {
		case *syntax.Lit:
			u.addLiteral(start, end, quoted)
		case *syntax.SglQuoted:
			if part.Dollar {
				start++
			}
			for i := start + 1; i < end-1; i++ {
				u.add(u.script.value[i], i, i+1)
			}
		case *syntax.DblQuoted:
			u.addParts(part.Parts, true)
		case *syntax.ParamExp:
			// The name of a variable gives nothing away, so it counts as typed nowhere, and is never hidden.
			if part.Exp == nil && part.Repl == nil {
				end = start
			}
			u.add(expansion[0], start, end)
		default:
			u.add(expansion[0], start, end)
		}
	}
}

// addLiteral drops the backslashes that bash would.
func (u *unquoter) addLiteral(start, end int, quoted bool) {
	source := u.script.value
	for i := start; i < end; i++ {
		escapes := source[i] == '\\' && i+1 < end && (!quoted || strings.IndexByte("\"\\$`\n", source[i+1]) >= 0)
		if !escapes {
			u.add(source[i], i, i+1)
			continue
		}
		if source[i+1] != '\n' {
			u.add(source[i+1], i, i+2)
		}
		i++
	}
}
