package git

import (
	"context"
	"slices"
	"strings"
)

// Mentions reports which of the texts occur in a tree, in the name or the content of a file. On a failure, none does.
func (t Trees) Mentions(ctx context.Context, tree OID, texts []string) map[string]bool {
	texts = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(texts))), func(text string) bool { return text == "" })
	held := map[string]bool{}
	if len(texts) == 0 {
		return held
	}
	found, _ := t.in.Command("ls-tree", "-r", "-z", "--name-only", string(tree)).Output(ctx)
	rest := slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return strings.Contains(found, text) })
	if len(rest) > 0 {
		// Of texts that overlap git prints only the longest, and the others are found in that.
		matches, _ := t.in.Command("grep", "-h", "-I", "--only-matching", "--no-line-number", "--no-column", "--no-color", "--no-recurse-submodules", "--fixed-strings", "-f", "-", string(tree), "--").
			input(strings.Join(rest, "\n") + "\n").Output(ctx)
		found += matches
	}
	for _, text := range texts {
		held[text] = strings.Contains(found, text)
	}
	return held
}
