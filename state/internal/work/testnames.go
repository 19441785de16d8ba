package work

import (
	"context"
	"regexp"
	"strings"
	"sync"

	"github.com/notch/notch/state/internal/workspace"
)

// nameParts matches what runners put between a test's file, suite, name and parameters.
var nameParts = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`::| [›>(]+ ?|[/\[\]().]`) })

// committable cuts each name of a failed test before its first part that the code does not hold. The names go into
// commits, and they come from a check's output, where a parameter or a log line that looks like one may be a secret.
func committable(ctx context.Context, w *workspace.Workspace, names []string) []string {
	var texts []string
	for _, name := range names {
		for _, part := range nameParts().Split(name, -1) {
			// go test writes the spaces of a subtest's name as underscores.
			texts = append(texts, part, strings.ReplaceAll(part, "_", " "))
		}
	}
	held := w.Tree.Trees().Mentions(ctx, w.Files.Whole, texts)
	isHeld := func(part string) bool { return held[part] || held[strings.ReplaceAll(part, "_", " ")] }
	cut := make([]string, len(names))
	for i, name := range names {
		cut[i] = heldPrefix(name, isHeld)
	}
	return cut
}

func heldPrefix(name string, held func(part string) bool) string {
	start := 0
	for _, gap := range append(nameParts().FindAllStringIndex(name, -1), []int{len(name), len(name)}) {
		if part := name[start:gap[0]]; part != "" && !held(part) {
			return name[:start] + "…"
		}
		start = gap[1]
	}
	return name
}
