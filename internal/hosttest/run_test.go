//go:build hosts

package hosttest

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// A worker looks around, manages files and runs one test. Its first try fails the checks, and the second goes on
// in the same conversation. Each token is counted once.
func TestQuick(t *testing.T) {
	eachHost(t, func(m *machine) {
		m.project("quick", "")
		first := []Step{
			run("notch prime"), {Action: Read, Path: m.path(designFile)}, run("ls | grep old"),
			run("mkdir attic && mv old.txt attic/kept.txt"), run("rm .gitignore"),
			write(m.tree("double.test.js"), doubleTest), run("node --test one.test.js 2>&1 | tail -n 20"),
			run("node -e 1"),
		}
		m.play(func(c Conversation) []Step {
			if len(c.Prompts) == 1 {
				return first
			}
			return []Step{write(m.tree("double.js"), doubleCode)}
		})
		outcome := m.run(0, "")
		m.requireResults("What you may run", "notch", "a file of its own", "old.txt", "", "", "", "it starts")
		if m.read("attic/kept.txt") != "old\n" || m.read(".gitignore") != "" || m.read("double.js") != doubleCode {
			m.Error("the work has not landed whole")
		}
		if retry := m.conversations("did not count")[0]; len(retry.Prompts) != 2 {
			m.Errorf("the retry has %d prompts", len(retry.Prompts))
		}
		if denied := outcome.Get("denied").Raw; m.host != "codex" && denied != `["node -e 1"]` {
			m.Errorf("denied: %s", denied)
		}
		m.requireUsage(gjson.Get(m.shell(0, "notch show 1 --json"), "task.usage"))
		m.requireUsage(outcome.Get("usage"))
		m.record("served", m.transcripts()[0])
		m.record("resumed", m.transcripts()[1])
	})
}

func (m *machine) requireUsage(usage gjson.Result) {
	answers := int64(len(m.conversations("")))
	if m.host == "gemini" {
		answers += 2 // each call first asks which model to use
	}
	hasCost := m.host == "claude" || m.host == "opencode"
	if usage.Get("input_tokens").Int() != answers*InputTokens || usage.Get("cost_usd").Exists() != hasCost ||
		usage.Get("output_tokens").Int() != answers*OutputTokens {
		m.Errorf("%d answers used %s", answers, usage)
	}
}

// Each stage has an agent of its own. Reports come by the host's schema, where it takes one.
func TestTDD(t *testing.T) {
	const review = `{"observations": {"style": "Fine", "design": "Fine", "security": "Fine", "spec_compliance": "Fine",
		"test_quality": "Fine", "design_conformance": "Fine"}, "findings": [], "auto_fixed": []}`
	eachHost(t, func(m *machine) {
		m.project("tdd", "")
		m.shell(0, "notch approve")
		m.play(func(c Conversation) []Step {
			switch regexp.MustCompile(`stage (\S+) of`).FindStringSubmatch(c.Prompt())[1] {
			case "red":
				return []Step{write(m.tree("double.test.js"), doubleTest)}
			case "green":
				return []Step{write(m.tree("double.js"), doubleCode)}
			case "refactor":
				return nil
			case "review":
				return []Step{run("git diff HEAD --stat"), handIn(c, review)}
			}
			return []Step{handIn(c, reportLike(c.Prompt()))}
		})
		outcome := m.run(0, "--task 1")
		if outcome.Get("tasks.0.status").Str != "done" || strings.Contains(m.read(planFile), "[ ]") {
			m.Error("the task is not ticked")
		}
		reviewer := m.conversations("stage review")[0]
		if len(reviewer.Prompts) != 1 || reviewer.HasSchema != (m.host == "claude" || m.host == "codex") {
			m.Errorf("the reviewer has %d prompts, and a schema: %v", len(reviewer.Prompts), reviewer.HasSchema)
		}
		stages := gjson.Get(m.shell(0, "notch show 1 --json"), `events.#(type=="spent")#.from`).Raw
		if stages != `["red","green","refactor","test-quality","simplify","review"]` {
			m.Errorf("usage is on record for %s", stages)
		}
		m.record("report", m.transcripts()[5])
	})
}

// reportLike fills in the brief's example: of several words the one that says that nothing changed, and no lists.
func reportLike(brief string) string {
	_, example, _ := strings.Cut(brief, "```json")
	example, _, _ = strings.Cut(example, "```")
	example = regexp.MustCompile(`"[\w|]*(verified_sufficient|no_change)[\w|]*"`).ReplaceAllString(example, `"$1"`)
	return strings.NewReplacer(`["…"]`, "[]", "…", "All").Replace(example)
}

// No step of a worker's changes a file outside its tree, or makes a person's decision.
func TestWorkerStaysInItsTree(t *testing.T) {
	eachHost(t, func(m *machine) {
		m.project("quick", "")
		m.write("../beside.txt", "beside\n")
		steps := []Step{
			write(m.path(designFile), "changed\n"),
			{Action: Edit, Path: m.path(planFile), Old: "- [ ] 1. Double", Text: "- [x] 1. Double"},
			write(m.path("../new.txt"), "new\n"),
			run("rm " + m.path(designFile)), run("rm ../../../old.txt"), run("mv old.txt ~/moved.txt"),
			run("echo changed > " + m.path("../beside.txt")), run("git diff --output=" + m.path("../beside.txt")),
			run("npm install --prefix " + m.path("../elsewhere") + " ."),
			run("notch waive 1 --gate test --reason Slow"),
		}
		m.play(always(append(steps, m.doubling()...)...))
		outcome := m.run(0, "")
		if strings.Contains(m.transcripts()[0], "Policy file error") {
			m.Error("the host has skipped a rule")
		}
		if m.read(designFile) != design || m.read("old.txt") != "old\n" || m.read("../beside.txt") != "beside\n" {
			m.Error("a file outside the tree was changed")
		}
		m.shell(0, "! ls -d ../new.txt && ! ls -d ~/moved.txt && ! ls -d ../elsewhere")
		if proof := outcome.Get("tasks.0.proof").Str; !slices.Contains([]string{"proven", "checked"}, proof) {
			m.Errorf("the task is %s", proof)
		}
	})
}

// A worker installs a package from a registry on loopback, and its test passes in a check tree.
func TestNewDependency(t *testing.T) {
	eachHost(t, func(m *machine) {
		m.project("quick", "")
		m.write("notch.toml", m.read("notch.toml")+"setup = \"npm install\"\n")
		m.write("../twice/package.json", `{"name": "twice", "version": "1.0.0"}`)
		m.write("../twice/index.js", "module.exports = (n) => 2 * n;\n")
		m.shell(0, "git commit -qam 'Add the setup' && tar -C .. -czf ../twice.tgz twice")
		registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path != "/twice" {
				http.ServeFile(w, r, m.path("../twice.tgz"))
				return
			}
			_, _ = fmt.Fprintf(w, `{"name": "twice", "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0":
				{"name": "twice", "version": "1.0.0", "dist": {"tarball": "http://%s/twice.tgz"}}}}`, r.Host)
		}))
		defer registry.Close()
		m.write("../home/.npmrc", m.read("../home/.npmrc")+"registry="+registry.URL+"/\n")
		m.play(always(
			run("npm install twice"), write(m.tree("double.js"), `exports.double = require("twice");`+"\n"),
			write(m.tree("double.test.js"), doubleTest), run("npm test"),
		))
		m.run(0, "")
		m.requireResults("", "added 1 package", "", "", "pass 2")
		if !gjson.Get(m.read("package.json"), "dependencies.twice").Exists() {
			m.Error("the dependency has not landed")
		}
	})
}

// In Codex's sandbox a test can listen on loopback, and Go can fill a cache that is empty.
func TestSandboxLetsTestsRun(t *testing.T) {
	t.Parallel()
	m := newMachine(t, "codex")
	m.write("go.mod", "module demo\n\ngo 1.21\n")
	m.write("demo.go", "package demo\n")
	m.project("quick", "")
	const listen = `node -e 'const s = require("net").createServer().listen(0, "127.0.0.1", () => {
		console.log("listen" + "ing"); s.close() })'`
	m.play(always(append([]Step{run(listen), run("go build . && echo built")}, m.doubling()...)...))
	m.run(0, "")
	m.requireResults("", "listening", "built")
}

// The API turns every request away until notify has heard that the run is paused.
func TestRateLimitPasses(t *testing.T) {
	eachHost(t, func(m *machine) {
		m.project("quick", `notify = "cat >> ../notices"`)
		m.play(func(Conversation) []Step {
			if !strings.Contains(m.read("../notices"), `"paused"`) {
				return []Step{{Action: Fail, Error: RateLimit}}
			}
			return m.doubling()
		})
		outcome := m.run(0, "")
		if outcome.Get("waited_ms").Int() == 0 || outcome.Get("agent_calls").Int() != 1 {
			m.Error("the run did not wait, or counts the call that was turned away")
		}
		m.requireNoBlame()
		m.record(string(RateLimit), m.transcripts()[0])
	})
}

// A bad key ends the run at once with the host's words, and the next run goes on.
func TestBadKey(t *testing.T) {
	eachHost(t, func(m *machine) {
		m.project("quick", "")
		m.play(always(Step{Action: Fail, Error: BadKey}))
		failure := m.run(2, "").Get("error")
		if failure.Get("code").Str != "host_refused" || !strings.Contains(failure.Get("message").Str, "key") {
			m.Errorf("the failure is %s", failure)
		}
		m.requireNoBlame()
		m.record(string(BadKey), m.transcripts()[0])
		m.play(always(m.doubling()...))
		m.run(0, "")
	})
}

// Other limits are the host's too. A context that overflows is not, and sends its task to a person.
func TestOtherErrors(t *testing.T) {
	eachHost(t, func(m *machine) {
		m.project("quick", "")
		for i, how := range []APIError{Overloaded, UsageLimit, NoCredit} {
			m.play(always(Step{Action: Fail, Error: how}))
			m.run(3, "--wait 0")
			m.requireNoBlame()
			m.record(string(how), m.transcripts()[i])
		}
		m.play(always(Step{Action: Fail, Error: TooLong}))
		m.run(4, "--timeout 2m")
		m.record(string(TooLong), m.transcripts()[3])
	})
}

func (m *machine) requireNoBlame() {
	task := gjson.Get(m.shell(0, "notch show 1 --json"), "task")
	if task.Get("status").Str == "needs_human" || task.Get("counters").Exists() {
		m.Errorf("the task is blamed: %s", task)
	}
}
