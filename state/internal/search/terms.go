package search

import (
	"path"
	"strings"
	"unicode"
	"unicode/utf8"
)

// What one shared term says, by its kind.
const (
	nameWeight = minWeight // an identifier or a path
	wordWeight = 1.0
	pairWeight = 0.5 // two Han characters, which stand in for a word where no spaces mark one
)

// A term is a piece of text that may tie a task to a log. Spellings of one term have the same key.
type term struct {
	key, text string
	weight    float64
}

// termsOf returns each term of text once, in order.
func termsOf(text string) []term {
	var terms []term
	seen := map[string]bool{}
	scanTerms(text, func(t term) {
		if !seen[t.key] {
			seen[t.key] = true
			terms = append(terms, t)
		}
	})
	return terms
}

type script int

const (
	separator script = iota
	spaced           // any script that puts spaces between words
	han
	katakana
)

func scriptOf(r rune) script {
	switch {
	case r < utf8.RuneSelf && strings.ContainsRune("_-./", r):
		return spaced
	case !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r):
		return separator
	case r < utf8.RuneSelf:
		return spaced
	case unicode.Is(unicode.Han, r):
		return han
	case unicode.Is(unicode.Katakana, r), r == 'ー':
		return katakana
	case unicode.Is(unicode.Hiragana, r):
		return separator // mostly particles and endings
	}
	return spaced
}

func scanTerms(text string, found func(term)) {
	emit := func(text, key string, weight float64) {
		if !isCommon(key) {
			found(term{key, text, weight})
		}
	}
	start := 0
	current := separator
	for i, r := range text + " " {
		next := scriptOf(r)
		if next == current {
			continue
		}
		switch run := text[start:i]; current {
		case spaced:
			scanToken(run, emit)
		case katakana:
			if utf8.RuneCountInString(run) >= 3 {
				emit(run, run, wordWeight)
			}
		case han:
			runes := []rune(run)
			for j := 2; j <= len(runes); j++ {
				emit(string(runes[j-2:j]), string(runes[j-2:j]), pairWeight)
			}
		case separator:
		}
		start = i
		current = next
	}
}

// scanToken reads a run such as "src/user_store.go", "Store.findUser" or "tokens/cookies".
func scanToken(token string, emit func(text, key string, weight float64)) {
	token = strings.TrimRight(strings.TrimLeft(strings.TrimPrefix(token, "./"), "_-"), "_-./")
	name := path.Base(token)
	switch {
	case strings.HasPrefix(token, "//"), strings.HasPrefix(token, ".spec-workflow/"):
		return // a URL, or a document that every task cites
	case isFileName(name):
		if token != name {
			emit(token, fold(token), nameWeight)
		}
		stem := strings.TrimSuffix(name, path.Ext(name))
		if isCommon(fold(stem)) {
			return
		}
		emit(name, fold(name), nameWeight)
		token = stem
	case strings.HasPrefix(token, "/") && len(token) > 4:
		emit(token, fold(token), nameWeight) // a route
		return
	}
	for word := range strings.FieldsFuncSeq(token, func(r rune) bool { return r == '.' || r == '/' || r == '-' }) {
		first, _ := utf8.DecodeRuneInString(word)
		switch length := utf8.RuneCountInString(word); {
		case !unicode.IsLetter(first):
		case length >= 5 && isIdentifier(word):
			emit(word, fold(word), nameWeight)
		case length >= 4, length == 3 && word == strings.ToUpper(word),
			length >= 2 && unicode.Is(unicode.Hangul, first):
			emit(word, singular(fold(word)), wordWeight)
		}
	}
}

func isFileName(name string) bool {
	extension := strings.TrimPrefix(path.Ext(name), ".")
	return len(name) > len(extension)+2 && 0 < len(extension) && len(extension) <= 4 &&
		unicode.IsLetter(rune(extension[0])) && strings.Trim(extension, "abcdefghijklmnopqrstuvwxyz0123456789") == ""
}

// isIdentifier reports whether a word is in snake_case or has a camel's hump.
func isIdentifier(word string) bool {
	previous := ' '
	for _, r := range word {
		if r == '_' || unicode.IsUpper(r) && (unicode.IsLower(previous) || unicode.IsDigit(previous)) {
			return true
		}
		previous = r
	}
	return false
}

// singular is rough, and need only treat both texts alike.
func singular(word string) string {
	if len(word) <= 4 || strings.HasSuffix(word, "ss") || strings.HasSuffix(word, "us") {
		return word
	}
	if stem, ok := strings.CutSuffix(word, "ies"); ok {
		return stem + "y"
	}
	return strings.TrimSuffix(word, "s")
}
