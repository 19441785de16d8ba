// Package prose owns the wording that messages share, and keeps a list or a quotation from making one unbounded.
package prose

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// List joins the first items, and says how many it left out.
func List[S ~string](items []S, most int) string {
	shown := make([]string, min(len(items), most))
	for i := range shown {
		shown[i] = string(items[i])
	}
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), len(items)-most)
	}
	return strings.Join(shown, ", ")
}

// SomeOf lists the first few items, and says how many it left out.
func SomeOf[S ~string](items []S) string { return List(items, 8) }

// LastLines keeps the first line of a long text and its end.
func LastLines(text string, most int) string {
	lines := strings.Split(text, "\n")
	if len(lines) <= most {
		return text
	}
	leftOut := len(lines) - most
	return fmt.Sprintf("%s\n(%d lines left out)\n%s", lines[0], leftOut, strings.Join(lines[leftOut+1:], "\n"))
}

// Capitalize capitalizes a message that opens with "a" or "the". Any other may open with a name, and is left alone.
func Capitalize(message string) string {
	if strings.HasPrefix(message, "a ") || strings.HasPrefix(message, "the ") {
		return Title(message)
	}
	return message
}

// Because returns a reason as the end of a sentence, or "" if there is none.
func Because(reason string) string {
	if reason == "" {
		return ""
	}
	return ": " + reason
}

// Clip cuts a text to at most that many characters.
func Clip(text string, most int) string {
	for i := range text {
		if most <= 0 {
			return text[:i] + "…"
		}
		most--
	}
	return text
}

// Title gives a text a capital first letter.
func Title[S ~string](text S) string {
	if text == "" {
		return ""
	}
	first, size := utf8.DecodeRuneInString(string(text))
	return string(unicode.ToUpper(first)) + string(text[size:])
}

// Squeeze puts one space between the words of a text, and none around them.
func Squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }
