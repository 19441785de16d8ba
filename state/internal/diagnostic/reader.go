package diagnostic

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/notch/notch/internal/prose"
)

const (
	// maxRead is how many bytes of output are searched. With more, the report is partial.
	maxRead = 32 << 20
	// maxFound bounds the diagnostics that are kept.
	maxFound = 100_000
	// maxTrouble bounds the other complaints that are kept.
	maxTrouble = 200
)

// layouts are the forms in which tools print a diagnostic.
type layouts struct {
	// oneLine gives a file and a message, as gcc, go vet, golangci-lint, mypy, tsc, pyright, biome and Maven do.
	oneLine *regexp.Regexp
	// fileOnly is a formatter's complaint of a whole file.
	fileOnly *regexp.Regexp
	// underFile is a message below the name of its file, as eslint and stylelint print it.
	underFile *regexp.Regexp
	// heading is a message above an arrow to its file, as rustc, clippy and ruff print it.
	heading, arrow *regexp.Regexp
	// position is a line or a column within a message.
	position *regexp.Regexp
	// trouble is any other line that complains, and remark one that only sums up or passes a failure on.
	trouble, remark, varying *regexp.Regexp
}

var forms = sync.OnceValue(func() layouts {
	const file = `([^\s:][^:]*?\.\w+|[A-Za-z][\w./-]*)`
	return layouts{
		oneLine: regexp.MustCompile(`^(?:vet: |\[[A-Z]+\] |[\w@/. -]+[ :](?:lint|build|typecheck): )?\s*` + file +
			`(?::\d+(?::\d+)*(?::| - )|:\d+:\d+ |\(\d+,\d+\):|:\[\d+,\d+\])\s*(.+)`),
		fileOnly:  regexp.MustCompile(`^(?:\[warn\]|[Ww]ould reformat:?) (\S+\.\w+)$`),
		underFile: regexp.MustCompile(`^\s+\d+:\d+\s+((?:error|warning|✖|⚠)\s.*)`),
		heading:   regexp.MustCompile(`^(?:(?:error|warning)(?:\[[\w-]+\])?: |[A-Z]+\d+:? |[a-z]+(?:-[a-z]+)+: )`),
		arrow:     regexp.MustCompile(`^\s*--> (.+?):(?:cell )?\d+:\d+`),
		position:  regexp.MustCompile(`(?i)(\blines? |\bcolumn |\.\w+:)\d+(?:[:-]\d+)*`),
		trouble: regexp.MustCompile(`(?i)\b(error|fail(ed|ure)?|fatal|panic|traceback|not found|cannot)\b|` +
			`[a-z]Error\b`),
		remark: regexp.MustCompile(`(?i)\d+ (previous )?(error|warning|problem|issue)|` +
			`^(npm |g?make(\[\d+\])?: |help: |note: |For more information|` +
			`Some errors|warning: build failed|Errors +Files)`),
		varying: regexp.MustCompile(`\S*\d\S*`),
	}
})

// Reader finds the diagnostics in a command's output, a line at a time and in bounded memory.
type Reader struct {
	roots  []string // each ends in a slash
	report Report
	size   int
	// previous is the last line that was not empty, and file the last that had no indent.
	previous, file string
	// pending is a line of no known form, unless the next one shows it to be the heading of a diagnostic.
	pending string
}

// NewReader returns a reader for a command that runs in dir.
func NewReader(dir string) *Reader {
	root, _ := filepath.Abs(dir)
	r := &Reader{roots: []string{root + "/"}}
	if resolved, err := filepath.EvalSymlinks(root); err == nil && resolved != root {
		r.roots = []string{resolved + "/", root + "/"}
	}
	return r
}

// Line takes the next line, without colours.
func (r *Reader) Line(line string) {
	r.size += len(line) + len("\n")
	if r.size > maxRead || len(r.report.Found) >= maxFound {
		r.report.Partial = true
		return
	}
	for _, root := range r.roots {
		line = strings.ReplaceAll(line, root, "")
	}
	if line == "" {
		return
	}
	r.read(line)
	r.previous = line
	if line[0] != ' ' {
		r.file = line
	}
}

func (r *Reader) read(line string) {
	if strings.HasPrefix(line, "make") && forms().remark.MatchString(line) {
		return
	}
	if m := forms().arrow.FindStringSubmatch(line); m != nil {
		if forms().heading.MatchString(r.previous) {
			r.add(m[1], r.previous)
			r.pending = ""
		}
		return
	}
	if strings.Trim(line, " \t^~") == "" {
		// The previous line was quoted from the source.
		r.pending = ""
	}
	r.settle()
	if m := forms().underFile.FindStringSubmatch(line); m != nil {
		r.add(r.file, m[1])
		return
	}
	if m := forms().fileOnly.FindStringSubmatch(line); m != nil {
		r.add(m[1], "not formatted")
		return
	}
	if m := matchOneLine(line); m != nil {
		r.add(m[1], m[2])
		return
	}
	isQuoted := strings.ContainsAny(line[:1], " \t|0123456789")
	if !isQuoted {
		r.pending = line
	}
}

// matchOneLine passes over source that a tool quotes, and over the notes that explain a diagnostic.
func matchOneLine(line string) []string {
	if !strings.Contains(line, ":") {
		return nil
	}
	m := forms().oneLine.FindStringSubmatch(line)
	if m == nil || strings.HasPrefix(m[2], "note: ") || strings.ContainsAny(m[1], `|"'`) {
		return nil
	}
	if strings.HasPrefix(m[1], "In file included from ") || strings.HasPrefix(m[1], "from ") {
		return nil
	}
	return m
}

func (r *Reader) add(file, message string) {
	if message == "too many errors" {
		r.report.Partial = true
		return
	}
	message = prose.Squeeze(strings.TrimRight(message, "━ "))
	message = forms().position.ReplaceAllString(message, "${1}N")
	r.report.Found = append(r.report.Found, Diagnostic{File: strings.Clone(filepath.Clean(file)), Message: message})
}

// settle adds the pending line to Trouble if it looks like an error.
func (r *Reader) settle() {
	line := r.pending
	r.pending = ""
	if len(r.report.Trouble) >= maxTrouble || !complains(line) {
		return
	}
	steady := forms().varying.ReplaceAllString(line, "N")
	if !forms().remark.MatchString(line) && !slices.Contains(r.report.Trouble, steady) {
		r.report.Trouble = append(r.report.Trouble, steady)
	}
}

// troubleWords are the words, one of which every match of layouts.trouble contains.
var troubleWords = []string{"error", "fail", "fatal", "panic", "traceback", "not found", "cannot"}

// complains reports whether a line looks like an error. It looks for the words first, since running the pattern on
// every line would dominate the time of a verbose check.
func complains(line string) bool {
	lower := strings.ToLower(line)
	has := func(word string) bool { return strings.Contains(lower, word) }
	return slices.ContainsFunc(troubleWords, has) && forms().trouble.MatchString(line)
}

// Report returns what has been read.
func (r *Reader) Report() Report {
	r.settle()
	report := r.report
	report.Partial = report.Partial || meetsGolangciLimit(report.Found)
	return report
}

// meetsGolangciLimit reports that golangci-lint may have left some out. Unless it is told otherwise, it prints three
// issues with one text and fifty of one linter, and says nothing of the rest.
func meetsGolangciLimit(found []Diagnostic) bool {
	const maxAlike, maxOfLinter = 3, 50
	alike, ofLinter := map[string]int{}, map[string]int{}
	topAlike, topOfLinter := 0, 0
	for _, d := range found {
		linter := d.Message[strings.LastIndex(d.Message, " ")+1:]
		if strings.HasSuffix(d.File, ".go") && strings.HasPrefix(linter, "(") && strings.HasSuffix(linter, ")") {
			alike[d.Message]++
			ofLinter[linter]++
			topAlike = max(topAlike, alike[d.Message])
			topOfLinter = max(topOfLinter, ofLinter[linter])
		}
	}
	return topAlike == maxAlike || topOfLinter == maxOfLinter
}
