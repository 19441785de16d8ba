package intent

import (
	"slices"
	"strings"
)

// change returns the text that an edit would leave, or false if the edit would fail.
type change = func(text string) (string, bool)

func overwrite(content string) change {
	return func(string) (string, bool) { return content, true }
}

func extend(content string) change {
	return func(text string) (string, bool) { return text + content, true }
}

// replacement is an edit by Claude Code's Edit or Gemini CLI's replace.
type replacement struct {
	Old      string `json:"old_string"`
	New      string `json:"new_string"`
	All      bool   `json:"replace_all"`
	Multiple bool   `json:"allow_multiple"`
}

// apply forgives line ends and indentation, as the hosts do.
func (r replacement) apply(text string) (string, bool) {
	text, old, fresh := plain(text), plain(r.Old), plain(r.New)
	switch {
	case old == "":
		return fresh, text == ""
	case !strings.Contains(text, old):
		edited, _, found := replaceLines(lines(text), 0, lines(old), lines(fresh))
		return strings.Join(edited, "\n") + "\n", found
	case r.All || r.Multiple:
		return strings.ReplaceAll(text, old, fresh), true
	}
	return strings.Replace(text, old, fresh, 1), true
}

func (r replacement) addsTick() bool {
	return strings.Count(strings.ToLower(r.New), "[x]") > strings.Count(strings.ToLower(r.Old), "[x]")
}

func inSequence(replacements []replacement) change {
	return func(text string) (string, bool) {
		for _, r := range replacements {
			var applied bool
			text, applied = r.apply(text)
			if !applied {
				return "", false
			}
		}
		return text, true
	}
}

func plain(text string) string {
	return strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")
}

func lines(text string) []string { return strings.Split(strings.TrimSuffix(text, "\n"), "\n") }

// replaceLines replaces the first run of old lines at or after from, and returns the index that follows the new ones.
func replaceLines(text []string, from int, old, fresh []string) (edited []string, next int, found bool) {
	at := seek(text, from, old)
	if at < 0 {
		return text, from, false
	}
	return slices.Replace(text, at, at+len(old), fresh...), at + len(fresh), true
}

// seek returns where a run of lines starts, or -1. Only where no run is exact is space around a line ignored.
func seek(text []string, from int, run []string) int {
	exact := func(a, b string) bool { return a == b }
	loose := func(a, b string) bool { return strings.TrimSpace(a) == strings.TrimSpace(b) }
	for _, same := range []func(a, b string) bool{exact, loose} {
		for at := from; at+len(run) <= len(text); at++ {
			if slices.EqualFunc(text[at:at+len(run)], run, same) {
				return at
			}
		}
	}
	return -1
}
