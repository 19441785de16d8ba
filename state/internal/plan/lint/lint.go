// Package lint owns the rules of style that a workflow can ask of its plans, beyond those that every plan must meet.
package lint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/notch/notch/state/internal/plan"
)

// Codes returns the codes that Check knows.
func Codes() []plan.Code {
	tdd := []plan.Code{
		plan.CodeIncompletePrompt, plan.CodeNoTestFocus, plan.CodeNoPhaseReview, plan.CodeTestsOnly,
		plan.CodeDependsOnReview,
	}
	return append(tdd, microCodes()...)
}

// Check returns the further diagnostics that a workflow asks for by code, in
// line order. It warns only of work that is not done, and ignores unknown codes.
func Check(p *plan.Plan, codes []plan.Code) []plan.Diagnostic {
	var all []plan.Diagnostic
	for _, code := range Codes() {
		if !slices.Contains(codes, code) {
			continue
		}
		l := linter{Plan: p, code: code, severity: severityOf(p, code)}
		switch code {
		case plan.CodeIncompletePrompt:
			l.eachOpenTask(incompletePrompt)
		case plan.CodeNoTestFocus:
			l.eachOpenTask(noTestFocus)
		case plan.CodeTestsOnly:
			l.eachOpenTask(testsOnly)
		case plan.CodeNoPhaseReview:
			l.unreviewedPhases()
		case plan.CodeInexactFiles:
			l.eachOpenTask(inexactFiles)
		case plan.CodeStepCount:
			l.eachOpenTask(stepCount)
		case plan.CodeNoVerification:
			l.eachOpenTask(noVerification)
		case plan.CodeUnreadRun:
			l.unreadRuns()
		default:
			l.reviewDependencies()
		}
		all = append(all, l.found...)
	}
	slices.SortStableFunc(all, func(a, b plan.Diagnostic) int { return cmp.Compare(a.Line, b.Line) })
	return all
}

// linter collects the diagnostics of one code.
type linter struct {
	*plan.Plan
	code     plan.Code
	severity plan.Severity
	found    []plan.Diagnostic
}

func (l *linter) add(line int, subject, message string) {
	if len(l.found) < plan.MaxPerCode {
		l.found = append(l.found, plan.Diagnostic{
			Line: line, Severity: l.severity, Code: l.code, Message: message, Subject: subject,
		})
	}
}

// eachOpenTask reports the tasks that are left to do and for which fault returns a problem.
func (l *linter) eachOpenTask(fault func(*plan.Task) string) {
	for _, t := range l.Tasks {
		if !leftToDo(t) {
			continue
		}
		if problem := fault(t); problem != "" {
			l.add(t.Line, string(t.ID), fmt.Sprintf("task %s %s", t.ID, problem))
		}
	}
}

func leftToDo(t *plan.Task) bool { return !t.IsParent() && t.Mark != plan.Done }

func incompletePrompt(t *plan.Task) string {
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
func testedFirst(t *plan.Task) bool { return !t.TDDSkip() && !t.PhaseReview() }

func noTestFocus(t *plan.Task) string {
	if !testedFirst(t) || t.TestFocus() != "" {
		return ""
	}
	return `does not say what to test: add "_TestFocus: …_", or "_TDDSkip: true_" if it cannot be tested`
}

func testsOnly(t *plan.Task) string {
	hasCode := slices.ContainsFunc(t.Files, func(file string) bool { return !isTestPath(file) })
	if !testedFirst(t) || hasCode || len(t.Files) == 0 && !isTestTitle(t.Title) {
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
		if settled[t.PhaseIndex] || t.IsParent() || t.Optional || t.Mark == plan.Done {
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
			if review[d.Index] && len(l.found) < plan.MaxPerCode {
				l.add(t.DependencyLine(), string(t.ID)+" -> "+string(d.ID), fmt.Sprintf(
					"task %s depends on %s, a phase review: "+
						"drop the dependency, as later phases wait for the review anyway",
					t.ID, d.ID))
			}
		}
	}
}
