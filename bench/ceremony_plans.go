package main

import (
	"fmt"
	"maps"
	"strings"
)

const ceremonyFolder = ".spec-workflow/specs/text/"

// ceremonies returns the smallest honest work of each workflow, on a Node library of text functions.
func ceremonies() []ceremony {
	return []ceremony{
		{
			name: "a `tdd` task", files: tddFiles(), setUp: "notch approve", stages: tddStages(),
			first: "notch start 1.1", last: "1.1", mostCommands: 10, mostKB: 8,
		},
		{
			name: "a phase review", files: tddFiles(), setUp: "notch approve", stages: tddStages(),
			before: "1.1", first: "notch start 1.2", last: "1.2", mostCommands: 14, mostKB: 14,
		},
		{
			name: "a `micro` task", files: microFiles(), stages: microStages(),
			first: "notch start 1", last: "1", mostCommands: 6, mostKB: 5,
		},
		{
			name: "a full `lifecycle`", files: library("lifecycle", ceremonyFolder+"tasks.md"),
			setUp:  "notch new text --workflow lifecycle --request 'Change the case of a text'",
			stages: lifecycleStages(), first: "notch next", last: "REVIEW-001", mostCommands: 50,
		},
	}
}

func joined(parts ...files) files {
	all := files{}
	for _, part := range parts {
		maps.Copy(all, part)
	}
	return all
}

func functionFile(name, method string) files {
	return files{name + ".js": "module.exports = text => text." + method + "()\n"}
}

func functionTest(name, want string) files {
	const test = "require('node:test')('%[1]s', () => require('node:assert').equal(require('./%[1]s')('Ab '), %q))\n"
	return files{name + ".test.js": fmt.Sprintf(test, name, want)}
}

// library returns a project with one function, whose plan is to be in that file.
func library(workflow, plan string) files {
	settings := fmt.Sprintf("workflow = %q\nplans = [%q]\n\n[checks]\ntest = \"node --test\"\n", workflow, plan)
	return joined(files{"notch.toml": settings}, functionFile("trim", "trim"), functionTest("trim", "Ab"))
}

func tddFiles() files {
	return joined(library("tdd", ceremonyFolder+"tasks.md"), files{
		ceremonyFolder + "requirements.md": "# Requirements\n\n## Requirement 1\n\nA text can be put in capitals.\n",
		ceremonyFolder + "design.md":       "# Design\n\nOne file holds one function.\n",
		ceremonyFolder + "test-design.md":  "# Test design\n\nEach function gets a text of mixed case.\n",
		ceremonyFolder + "tasks.md": `## Phase 1: Case

- [ ] 1.1 Put a text in capitals
  - _Requirements: 1_
  - _TestFocus: mixed case_
  - _Prompt: Role: developer | Task: Add upper() | Restrictions: no dependency | Success: Ab gives AB_
- [ ] 1.2 Review phase 1
  - _PhaseReview: true_
`,
	})
}

func tddStages() map[string]stageWork {
	const review = `{"findings": [], "observations": {"style": "Like trim", "design": "One job",
		"security": "No outside input", "spec_compliance": "Ab gives AB", "test_quality": "It asserts the value",
		"design_conformance": "One file"}}`
	return map[string]stageWork{
		"red":          {files: functionTest("upper", "AB ")},
		"green":        {files: functionFile("upper", "toUpperCase")},
		"test-quality": {report: `{"ut_action": "verified_sufficient", "coverage_summary": "1 usual case"}`},
		"simplify":     {report: `{"simplify_result": "no_change"}`},
		"experts":      {report: `{"summary": "Read upper.js", "findings": []}`},
		"review":       {report: review},
	}
}

func microFiles() files {
	const file = ".shinchan-docs/text/PROGRESS.md"
	const plan = `# Text

**Goal:** Change the case of a text

**Architecture:** One file holds one function

### Task 1: Put a text in capitals

**Files:**
- Create: 'upper.js'
- Test: 'upper.test.js'

**Step 1: Write upper() and its test**

**Step 2: Verify**
Run: 'node --test upper.test.js'
Expected: PASS
`
	return joined(library("micro", file), files{file: strings.ReplaceAll(plan, "'", "`")})
}

func microStages() map[string]stageWork {
	const scores = `"scores": {"correctness": 5, "completeness": 5, "quality": 5}`
	return map[string]stageWork{
		"implement":      {files: joined(functionFile("upper", "toUpperCase"), functionTest("upper", "AB "))},
		"spec-review":    {report: `{"verdict": "PASS", "issues": []}`},
		"quality-review": {report: `{"strengths": ["Short"], "issues": [], ` + scores + `}`},
	}
}

func lifecycleStages() map[string]stageWork {
	result := func(more string) stageWork {
		return stageWork{report: `{"id": "{task}", "status": "completed", "findings": "All is as asked"` + more + `}`}
	}
	const (
		criteria   = `{"criteria": [{"text": "Its test passes", "met": true}]}`
		dimensions = `, "dimensions": {"completeness": 85, "consistency": 85, "traceability": 85, "depth": 85}`
		scores     = `, "issues": [], "scores": {"quality": 8, "security": 8, "architecture": 8, "requirements": 8}`
	)
	return map[string]stageWork{
		"document":   result(""),
		"result":     result(""),
		"checkpoint": result(`, "checks": [{"name": "Terms", "result": "pass", "note": "They agree"}], "risks": []`),
		"quality":    result(dimensions),
		"review":     result(scores),

		"RESEARCH-001": produces("spec/discovery-context.json", `{"problem_statement": "Case cannot be changed",
			"target_users": ["Programmers"], "domain": "Text", "constraints": [], "integration_points": ["trim.js"]}`),
		"DRAFT-001": produces("spec/product-brief.md",
			sections("Vision", "Problem", "Target Users", "Success Goals", "Key Decisions")),
		"DRAFT-002": produces("spec/requirements.md", sections("Functional Requirements", "User Stories")),
		"DRAFT-003": produces("spec/architecture.md", sections(
			"Component Diagram", "Tech Stack", "Architecture Decision Records", "Data Model", "Integration Points")),
		"DRAFT-004": produces("spec/epics.md", "## Epic 1: Case\n\n### Stories\n\n1. Add upper()\n2. Add lower()\n"),
		"PLAN-001":  plannedSteps("upper", "lower"),

		"build TASK-001":    {files: joined(functionFile("upper", "toUpperCase"), functionTest("upper", "AB "))},
		"build TASK-002":    {files: joined(functionFile("lower", "toLowerCase"), functionTest("lower", "ab "))},
		"converge TASK-001": {report: criteria},
		"converge TASK-002": {report: criteria},
	}
}

func produces(name, text string) stageWork {
	return stageWork{files: files{ceremonyFolder + name: text}}
}

func sections(headings ...string) string {
	var text strings.Builder
	for _, heading := range headings {
		fmt.Fprintf(&text, "## %s\n\nThe library gains upper() and lower().\n\n", heading)
	}
	return text.String()
}

// plannedSteps returns a planner's files, with a step for each function.
func plannedSteps(functions ...string) stageWork {
	const step = `{"task_id": %q, "title": "Add %[2]s()", "description": "Write it like trim()", "files": ["%[2]s.js"],
		"depends_on": [], "convergence_criteria": ["Its test passes"]}`
	written := files{}
	var steps []string
	for i, name := range functions {
		id := fmt.Sprintf("TASK-%03d", i+1)
		steps = append(steps, fmt.Sprintf(step, id, name))
		written[ceremonyFolder+"plan/.task/"+id+".json"] = steps[i]
	}
	written[ceremonyFolder+"plan/plan.json"] = `{"requirement": "Change the case", "complexity": "Low",
		"approach": "One file each", "exploration_findings": {}, "tasks": [` + strings.Join(steps, ", ") + `]}`
	return stageWork{files: written}
}
