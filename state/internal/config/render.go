package config

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/BurntSushi/toml"
)

// Initial is what a first notch.toml says. What is empty is left to the defaults.
type Initial struct {
	Workflow string
	Plans    []string
	Checks   Checks
	Smoke    Smoke
	// Uncovered has a line for each part of the repository that the test command leaves out, with the reason.
	Uncovered []string
}

// Render returns a short, commented notch.toml.
func Render(i Initial) []byte {
	var b strings.Builder
	b.WriteString("# Settings for notch. Commit this file.\n")
	if i.Workflow != "" {
		fmt.Fprintf(&b, "workflow = %s\n", quote(i.Workflow))
	} else {
		b.WriteString("# workflow = \"quick\"  # unset, the layout decides: " +
			"tdd for a spec-workflow plan with its four documents, else quick\n")
	}
	if len(i.Plans) > 0 {
		fmt.Fprintf(&b, "\n# The plans that notch finds and its hooks govern.\n%s\n", plansLine(i.Plans))
	}
	b.WriteString("\n# Commands that bash runs on a task's files. Only test is required.\n[checks]\n")
	renderChecks(&b, i.Checks)
	for _, part := range i.Uncovered {
		fmt.Fprintf(&b, "# Not tested: %s\n", printable(part))
	}
	if i.Smoke.Start != "" {
		renderSmoke(&b, i.Smoke)
	}
	return []byte(b.String())
}

func renderSmoke(b *strings.Builder, s Smoke) {
	b.WriteString("\n# The server that tdd's smoke test starts. /health, /api/health or /healthz must give 200.\n")
	fmt.Fprintf(b, "[smoke]\nstart = %s\n", quote(s.Start))
	fmt.Fprintf(b, "port = %d  # given to the server as PORT\n", cmp.Or(s.Port, defaults().Smoke.Port))
	if s.Timeout > 0 && s.Timeout != defaults().Smoke.Timeout {
		fmt.Fprintf(b, "timeout = %s\n", quote(s.Timeout.String()))
	}
	if len(s.Probes) == 0 {
		b.WriteString("# probes = [{ path = \"/users\", status = [401] }]  # for the final gate\n")
		return
	}
	b.WriteString("probes = [\n")
	for _, probe := range s.Probes {
		fmt.Fprintf(b, "  { path = %s", quote(probe.Path))
		if probe.Status != nil {
			fmt.Fprintf(b, ", status = %s", strings.ReplaceAll(fmt.Sprint(probe.Status), " ", ", "))
		}
		b.WriteString(" },\n")
	}
	b.WriteString("]\n")
}

func renderChecks(b *strings.Builder, c Checks) {
	for _, slot := range c.slots() {
		if *slot.command != "" {
			fmt.Fprintf(b, "%s = %s\n", slot.key, quote(*slot.command))
		}
	}
	for _, name := range c.OwnNames() {
		fmt.Fprintf(b, "%s = %s\n", toml.Key{string(name)}, quote(c.Own[name]))
	}
	if c.Report != "" {
		fmt.Fprintf(b, "report = %s  # each test's result, as JUnit XML\n", quote(c.Report))
	}
	if c.Test == "" {
		b.WriteString("# test = \"\"  # the command that runs this project's tests\n")
	}
	if c.Format == "" {
		fmt.Fprintf(b, "# format = %s  # runs before lint and test, and may rewrite files\n",
			quote(suggestFormat(c.Test)))
	}
	if c.Timeout > 0 && c.Timeout != defaults().Checks.Timeout {
		fmt.Fprintf(b, "timeout = %s\n", quote(c.Timeout.String()))
	} else {
		b.WriteString("# timeout = \"10m\"  # for each command\n")
	}
}

// suggestFormat returns the usual formatter of the language that test is for, or "".
func suggestFormat(test string) string {
	switch {
	case strings.HasPrefix(test, "go "):
		return "go fmt ./..."
	case strings.HasPrefix(test, "cargo "):
		return "cargo fmt --all"
	}
	return ""
}

// quote returns s as a TOML string on one line.
func quote(s string) string {
	quoted, _ := toml.Marshal(strings.ToValidUTF8(s, "\uFFFD")) // a string always encodes
	return string(quoted)
}
