package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/notch/notch/state/internal/plan/field"
)

// LintCodes returns the codes that Lint knows.
func LintCodes() []Code {
	tdd := []Code{CodeIncompletePrompt, CodeNoTestFocus, CodeNoPhaseReview, CodeTestsOnly, CodeDependsOnReview}
	return append(tdd, formatCodes()...)
}

// Lint returns the further diagnostics that a workflow asks for by code, in
// line order. It warns only of work that is not done, and ignores unknown codes.
func (p *Plan) Lint(codes []Code) []Diagnostic {
	var all []Diagnostic
	for _, code := range LintCodes() {
		if !slices.Contains(codes, code) {
			continue
		}
		l := linter{Plan: p, code: code, severity: p.severityOf(code)}
		switch code {
		case CodeIncompletePrompt:
			l.eachOpenTask(incompletePrompt)
		case CodeNoTestFocus:
			l.eachOpenTask(noTestFocus)
		case CodeTestsOnly:
			l.eachOpenTask(testsOnly)
		case CodeNoPhaseReview:
			l.unreviewedPhases()
		case CodeInexactFiles:
			l.eachOpenTask(inexactFiles)
		case CodeStepCount:
			l.eachOpenTask(stepCount)
		case CodeNoVerification:
			l.eachOpenTask(noVerification)
		case CodeUnreadRun:
			l.unreadRuns()
		default:
			l.reviewDependencies()
		}
		all = append(all, l.found...)
	}
	slices.SortStableFunc(all, func(a, b Diagnostic) int { return cmp.Compare(a.Line, b.Line) })
	return all
}

// linter collects the diagnostics of one code.
type linter struct {
	*Plan
	code     Code
	severity Severity
	found    []Diagnostic
}

func (l *linter) add(line int, subject, message string) {
	if len(l.found) < maxPerCode {
		l.found = append(l.found, Diagnostic{line, l.severity, l.code, message, subject})
	}
}

// eachOpenTask reports the tasks that are left to do and for which fault returns a problem.
func (l *linter) eachOpenTask(fault func(*Task) string) {
	for _, t := range l.Tasks {
		if !t.leftToDo() {
			continue
		}
		if problem := fault(t); problem != "" {
			l.add(t.Line, string(t.ID), fmt.Sprintf("task %s %s", t.ID, problem))
		}
	}
}

func (t *Task) leftToDo() bool { return !t.isParent && t.Mark != Done }

func incompletePrompt(t *Task) string {
	p := t.Prompt()
	if p.Text == "" {
		return `has no prompt: add "_Prompt: Role: … | Task: … | Restrictions: … | Success: …_"`
	}
	var missing []string
	for _, name := range [...]string{"Role", "Task", "Restrictions", "Success"} {
		if *p.Part(name) == "" {
			missing = append(missing, name)
		}
	}
	if missing == nil {
		return ""
	}
	return fmt.Sprintf(`has a prompt without %s: add "| %s: …"`,
		strings.Join(missing, ", "), strings.Join(missing, ": … | "))
}

// testedFirst reports whether the task must open with a failing test.
func (t *Task) testedFirst() bool { return !t.TDDSkip() && !t.PhaseReview() }

func noTestFocus(t *Task) string {
	if !t.testedFirst() || t.TestFocus() != "" {
		return ""
	}
	return `does not say what to test: add "_TestFocus: …_", or "_TDDSkip: true_" if it cannot be tested`
}

func testsOnly(t *Task) string {
	hasCode := slices.ContainsFunc(t.Files, func(file string) bool { return !isTestPath(file) })
	if !t.testedFirst() || hasCode || len(t.Files) == 0 && !isTestTitle(t.Title) {
		return ""
	}
	return `only writes tests, which may never fail first: ` +
		`fold it into the task that writes the code, or add "_TDDSkip: true_"`
}

// isTestPath knows only the names that hardly ever mean anything else.
func isTestPath(file string) bool {
	at := strings.LastIndexByte(file, '/') + 1
	dir := "/" + file[:at]
	name := file[at:]
	in := func(text string, signs ...string) bool {
		return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(text, sign) })
	}
	return in(dir, "/tests/", "/__tests__/", "/src/test/") || strings.HasPrefix(dir, "/test/") ||
		in(name, "_test.", ".test.", ".spec.ts", ".spec.js", "_spec.rb") ||
		strings.HasPrefix(name, "test_") && strings.HasSuffix(name, ".py")
}

// isTestTitle recognises "Add tests", "Write parser unit tests" and "E2E tests
// for login", unless the title goes on to further work.
func isTestTitle(title string) bool {
	words := strings.Fields(strings.ToLower(title))
	oneOf := func(list string) func(string) bool {
		return func(word string) bool { return strings.Contains(list, " "+word+" ") }
	}
	isVerb := oneOf(" write add create ")
	isKind := oneOf(" unit integration e2e end-to-end regression property ")
	at := slices.Index(words, "tests")
	if at < 1 || slices.ContainsFunc(words, oneOf(" and then plus & + ")) || strings.ContainsAny(title, ",;") {
		return false
	}
	if at == 1 {
		return isVerb(words[0]) || isKind(words[0])
	}
	return at <= 4 && isVerb(words[0]) && isKind(words[at-1]) &&
		!slices.ContainsFunc(words[:at], oneOf(" with for to of in on by from including run runs running "))
}

func (l *linter) unreviewedPhases() {
	settled := make([]bool, len(l.Phases))
	for _, t := range l.Sorted {
		settled[t.PhaseIndex] = settled[t.PhaseIndex] || t.PhaseReview()
	}
	for _, t := range l.Tasks {
		if settled[t.PhaseIndex] || t.isParent || t.Optional || t.Mark == Done {
			continue
		}
		what := "phase " + t.Phase + " has"
		if t.Phase == "" {
			what = "the tasks outside any phase have"
		}
		l.add(t.Line, t.Phase, what+` no review: add a last task with "_PhaseReview: true_"`)
		settled[t.PhaseIndex] = true
	}
}

func (l *linter) reviewDependencies() {
	review := make([]bool, len(l.Tasks))
	for _, t := range l.Sorted {
		review[t.Index] = t.PhaseReview()
	}
	for _, t := range l.Tasks {
		for _, d := range t.Needs {
			if review[d.Index] && len(l.found) < maxPerCode {
				f := t.fields[slices.IndexFunc(t.fields, field.Field.NamesDependencies)]
				l.add(f.Line+1, string(t.ID)+" -> "+string(d.ID), fmt.Sprintf(
					"task %s depends on %s, a phase review: "+
						"drop the dependency, as later phases wait for the review anyway",
					t.ID, d.ID))
			}
		}
	}
}
