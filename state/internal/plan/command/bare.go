package command

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/notch/notch/internal/lazy"
)

// longestBare bounds the text that is parsed as shell, since the parser recurses.
const longestBare = 2000

// resultWords are the words that start a description of a command's result, as in "make test passes".
const resultWords = `pass|passes|succeeds?|fails|should|must|exits|prints|outputs|returns|reports|shows|` +
	`expect|expected|(?:is|are|stays) (?:green|clean)`

var (
	bareResult  = lazy.Regexp(` +(?:(?:→|⇒|->|=>|—|–|- |\().*|(?i:` + resultWords + `)(?:[ :.,].*)?)$`)
	opensResult = lazy.Regexp(`^[ ,]*(?:[→⇒—–(:-]|=>|` +
		`(?i:(?:both |all )?(?:` + resultWords + `)|to (?:check|confirm|verify))\b)`)
	bareJoiner = lazy.Regexp(`,? +(?:and then|and|then) +|, +`)
	server     = lazy.Regexp(`^(?:npm|pnpm|yarn|bun)(?: run)? (?:dev|start|serve)$`)
)

// Bare returns the commands of a text without backticks, or nil if any of it is prose.
func Bare(text string) []Entry {
	text = strings.TrimPrefix(text, "$ ")
	if len(text) > longestBare || !mayOpenCommand(text) {
		return nil
	}
	if found, ok := bareCommand(text); ok {
		return []Entry{found}
	}
	var all []Entry
	for _, part := range bareJoiner().Split(text, -1) {
		found, ok := bareCommand(part)
		if !ok {
			return nil
		}
		all = append(all, found)
	}
	return all
}

func bareCommand(text string) (Entry, bool) {
	if n := len(text); n > 1 && text[n-1] == '.' && !strings.ContainsRune(" ./", rune(text[n-2])) {
		text = text[:n-1]
	}
	if !strings.Contains(text, " -> ") && !strings.Contains(text, " => ") && isBare(text) {
		return Entry{Text: text, Command: text}, true
	}
	at := bareResult().FindStringIndex(text)
	if at == nil {
		return Entry{}, false
	}
	found := Entry{Text: text[:at[0]], Command: text[:at[0]], Remark: strings.TrimSpace(text[at[0]:])}
	hidesCommand := slices.ContainsFunc(bareJoiner().Split(found.Remark, -1)[1:], mayOpenCommand)
	return found, !hidesCommand && isBare(found.Command)
}

// isBare reports whether text is valid shell, and no part of it reads as a sentence.
func isBare(text string) bool {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil || len(file.Stmts) == 0 {
		return false
	}
	for _, statement := range file.Stmts {
		calls := 0
		for node := range syntax.Preorder(statement) {
			switch node := node.(type) {
			case *syntax.Redirect:
				// "coverage > 80%" compares.
				if node.Op != syntax.DplOut && strings.IndexAny(node.Word.Lit(), "0123456789=") == 0 {
					return false
				}
			case *syntax.CallExpr:
				words := wordsOf(node)
				if hasProse(words) || calls == 0 && !isInvocation(words) {
					return false
				}
				calls++
			}
		}
		if calls == 0 {
			return false
		}
	}
	return true
}

// wordsOf returns the program and its arguments. One with quotes or expansions is "".
func wordsOf(call *syntax.CallExpr) []string {
	words := make([]string, len(call.Args))
	for i, word := range call.Args {
		words[i] = word.Lit()
	}
	return words
}

// Likely reports whether code in backticks is recognizably a command, rather than a name or sample output.
func Likely(code string) bool {
	words := strings.Fields(strings.TrimPrefix(code, "$ "))
	for len(words) > 0 && isAssignment(words[0]) {
		words = words[1:]
	}
	switch {
	case len(words) == 0:
		return false
	case len(words) == 1:
		return isInvocation(words)
	}
	return isProgram(words[0]) || isName(words[0]) && slices.ContainsFunc(words[1:], isFlag)
}

// isResult reports whether the text after a command says what it gives, as "passes" and "→ ok" do.
func isResult(remark string) bool { return opensResult().MatchString(remark) }

// Serves reports whether a command starts a development server, and so never ends.
func Serves(command string) bool { return server().MatchString(command) }

// onlyPrepares reports whether a command only sets its shell up for the commands after it.
func onlyPrepares(command string) bool {
	program, _, _ := strings.Cut(command, " ")
	return among(" cd pushd export source . ", program) && !strings.ContainsAny(command, "&;|\n")
}
