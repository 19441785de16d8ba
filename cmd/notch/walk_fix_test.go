package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// asksForAnEdit holds the refusals that only an edit can mend, with the words by which each must say which.
var asksForAnEdit = map[string]*regexp.Regexp{
	"check_failed": regexp.MustCompile(`check \w+ failed`),
	"not_red":      regexp.MustCompile(`needs a changed test file`),
	"no_change":    regexp.MustCompile(`change`),
	"conflict":     regexp.MustCompile(`\.txt`),
}

// onlyLooks matches a fix that changes nothing, and says what to do next.
var onlyLooks = regexp.MustCompile(`^notch (next|show|status|brief)\b`)

// tryFix runs the fix of a refusal as it is printed, once for each kind, and then puts every file back.
// The fix must lose none of the work, and must not lead back to the same refusal.
func (w *walker) tryFix(args []string, input string, refusal reply) {
	fix := refusal.Error.Fix
	kind := args[0] + " " + refusal.Error.Code
	if w.seen[kind] > 0 || onlyLooks.MatchString(fix) {
		return
	}
	w.seen[kind]++
	if says, isEdit := asksForAnEdit[refusal.Error.Code]; isEdit && !says.MatchString(refusal.Error.Message) {
		w.t.Fatalf("notch %q does not say what to edit: %s", args, refusal.Error.Message)
	}
	root, saved := filepath.Dir(w.repo), w.t.TempDir()
	w.shell(`cp -a "$1/." "$2"`, root, saved)
	defer w.shell(`find "$1" -mindepth 1 -delete; cp -a "$2/." "$1"; rm -rf "$2"`, root, saved)

	work, standing := w.wordsOnDisk(), w.standing()
	out, err := w.command("sh", "-c", fix).CombinedOutput()
	kept := strings.Fields(w.shell(`git log --all --reflog -m -p --format= -- '*.txt' | tr -d +`))
	kept = append(kept, w.wordsOnDisk()...)
	for _, word := range work {
		if !slices.Contains(kept, word) {
			w.t.Fatalf("`%s`, the fix for notch %q, has discarded %s", fix, args, word)
		}
	}
	if asksForAnEdit[refusal.Error.Code] != nil {
		return
	}
	if err != nil {
		// It may meet a refusal of its own, as a check that fails, but not this one, nor one of git's.
		if !strings.Contains(string(out), "\nFix: ") || strings.Contains(string(out), refusal.Error.Message) {
			w.t.Fatalf("`%s`, the fix for notch %q, fails: %s", fix, args, out)
		}
		return
	}
	// A fix that is another command of notch's has moved the task, or done what was asked in another way.
	if again := w.repeat(args, input); again.Error == refusal.Error && w.standing() == standing {
		w.t.Fatalf("after `%s`, notch %q is refused as before: %s", fix, args, again.Error.Message)
	}
}

// repeat runs a command again, unseen by the walk.
func (w *walker) repeat(args []string, input string) (got reply) {
	cmd := w.command("notch", append(slices.Clone(args), "--json")...)
	cmd.Stdin = strings.NewReader(input)
	out, _ := cmd.Output()
	w.must(json.Unmarshal(out, &got))
	return got
}

func (w *walker) shell(script string, args ...string) string {
	cmd := w.command("sh", append([]string{"-ec", script, "sh"}, args...)...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		w.t.Fatalf("%s: %s", script, out)
	}
	return string(out)
}

// wordsOnDisk returns the words in home and in the tasks' worktrees.
func (w *walker) wordsOnDisk() (words []string) {
	inHome, _ := filepath.Glob(filepath.Join(w.repo, "*.txt"))
	inTrees, _ := filepath.Glob(filepath.Join(w.repo, ".worktrees", "*", "*", "*.txt"))
	for _, name := range append(inHome, inTrees...) {
		text, err := os.ReadFile(name)
		w.must(err)
		words = append(words, strings.Fields(string(text))...)
	}
	return words
}
