package detect

import (
	"regexp"

	"github.com/notch/notch/state/internal/flow/evidence"
)

// denoTask finds a task without parsing, since the settings may have comments.
var denoTask = regexp.MustCompile(`"(test|lint|typecheck)"\s*:\s*"([^"]*)"`)

func denoProject(f folder) *project {
	settings := f.first("deno.json", "deno.jsonc")
	if settings == "" {
		return nil
	}
	tasks := map[string]string{}
	for _, match := range denoTask.FindAllStringSubmatch(f.read(settings), -1) {
		tasks[match[1]] = match[2]
	}
	// A Node project may have these settings only to publish itself.
	if m, _ := readManifest(f, "package.json"); m.hasTest() && tasks["test"] == "" {
		return nil
	}
	p := &project{kind: "Deno", builds: always}
	if isUnattended(tasks["test"]) {
		p.add(evidence.CheckTest, "deno task test", "the test task of "+settings)
	} else {
		p.add(evidence.CheckTest, "deno test --allow-all --permit-no-files", settings)
	}
	switch {
	case onlyReads(tasks["lint"]):
		p.add(evidence.CheckLint, "deno task lint", "the lint task of "+settings)
	case f.mentioning(`"lint"`, settings) != "":
		p.add(evidence.CheckLint, "deno lint", settings)
	}
	if onlyReads(tasks["typecheck"]) {
		p.add(Typecheck, "deno task typecheck", "the typecheck task of "+settings)
	}
	return p
}
