//go:build hosts

package hosttest

import (
	"context"
	"fmt"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

// TestMain starts no host where one could reach anything but this process.
func TestMain(m *testing.M) {
	links, err := net.Interfaces()
	for _, link := range links {
		if link.Flags&net.FlagUp != 0 && link.Flags&net.FlagLoopback == 0 {
			err = fmt.Errorf("the link %s is up", link.Name)
		}
	}
	if err != nil {
		fmt.Println("These tests need a network that has only loopback, as .ci/hosts makes one:", err)
		os.Exit(1)
	}
	os.Exit(m.Run())
}

// machine is a user's home folder with one repository, in which each host is set to ask the scripted model.
type machine struct {
	*testing.T
	host, root, repo string
	env              []string

	mutex  sync.Mutex
	script func(Conversation) Step
	// heard holds each conversation that the model has answered.
	heard []Conversation
}

// eachHost runs the test on a new machine for each host.
func eachHost(t *testing.T, test func(*machine)) {
	t.Parallel()
	for _, host := range []string{"claude", "codex", "gemini", "opencode"} {
		t.Run(host, func(t *testing.T) {
			t.Parallel()
			test(newMachine(t, host))
		})
	}
}

func newMachine(t *testing.T, host string) *machine {
	m := &machine{T: t, host: host, root: t.TempDir()}
	m.repo = filepath.Join(m.root, "repo")
	server := httptest.NewServer(&Model{Script: m.answer})
	t.Cleanup(server.Close)
	fill := strings.NewReplacer("{url}", server.URL, "{root}", m.root, "{path}", os.Getenv("PATH"))
	m.env = strings.Fields(fill.Replace(environment))
	for name, text := range homeFiles() {
		m.write("../home/"+name, fill.Replace(text))
	}
	m.write("../tmp/.keep", "")
	return m
}

// The hosts' own retries are cut to the least, since notch's are what is tested.
const environment = `HOME={root}/home TMPDIR={root}/tmp PATH={path} SHELL=/bin/bash LANG=C.UTF-8
	ANTHROPIC_BASE_URL={url} ANTHROPIC_API_KEY=made-up-key CLAUDE_CODE_TMPDIR={root}/tmp CLAUDE_CODE_MAX_RETRIES=1
	CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 DISABLE_TELEMETRY=1 DISABLE_ERROR_REPORTING=1 DISABLE_AUTOUPDATER=1
	CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL=1
	MOCK_KEY=made-up-key
	GOOGLE_GEMINI_BASE_URL={url} GEMINI_API_KEY=made-up-key GEMINI_TELEMETRY_ENABLED=false
	OPENCODE_DISABLE_AUTOUPDATE=1 OPENCODE_DISABLE_MODELS_FETCH=1 OPENCODE_DISABLE_LSP_DOWNLOAD=1
	OPENCODE_DISABLE_DEFAULT_PLUGINS=1`

func homeFiles() map[string]string {
	return map[string]string{
		".gitconfig":    "[user]\nname = tester\nemail = tester@example.invalid\n",
		".bash_profile": "export PATH={path}\n",
		".npmrc":        "registry={url}/\nfetch-retries=0\naudit=false\nfund=false\nupdate-notifier=false\n",
		".claude.json":  `{"projects": {"{root}/repo": {"hasTrustDialogAccepted": true}}}`,
		".codex/config.toml": `model_provider = "mock"
check_for_update_on_startup = false
web_search = "disabled"
cli_auth_credentials_store = "file"
analytics.enabled = false
feedback.enabled = false
otel = { exporter = "none", metrics_exporter = "none" }
sandbox_workspace_write.exclude_slash_tmp = true
projects."{root}/repo".trust_level = "trusted"
[features]
plugins = false
apps = false
daemon_auto_start = false
daemon_updates = false
in_app_updates = false
api_key_model_discovery = false
[model_providers.mock]
name = "mock"
base_url = "{url}/v1"
env_key = "MOCK_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
`,
		".gemini/settings.json": `{"security": {"auth": {"selectedType": "gemini-api-key"}},
			"privacy": {"usageStatisticsEnabled": false}, "telemetry": {"enabled": false},
			"general": {"maxAttempts": 1, "enableAutoUpdate": false, "enableAutoUpdateNotification": false}}`,
		".config/opencode/opencode.json": `{"autoupdate": false, "share": "disabled", "model": "anthropic/mock",
			"enabled_providers": ["anthropic"], "permission": {"bash": {"*": "ask"}},
			"provider": {"anthropic": {"options": {"baseURL": "{url}/v1", "apiKey": "made-up-key"},
				"models": {"mock": {"cost": {"input": 3, "output": 15, "cache_read": 0.3}}}}}}`,
	}
}

// play has the model answer with the steps that choose gives, one a turn, and then end its turn.
func (m *machine) play(choose func(Conversation) []Step) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.heard = nil
	m.script = func(c Conversation) Step {
		if steps := choose(c); len(c.Results) < len(steps) {
			return steps[len(c.Results)]
		}
		return Step{Text: "That is all."}
	}
}

func (m *machine) answer(c Conversation) Step {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	step := m.script(c)
	if step.Action != Fail {
		m.heard = append(m.heard, c)
	}
	if len(c.Results) > 0 {
		m.Logf("result %d: %.500s", len(c.Results), c.Results[len(c.Results)-1])
	}
	return step
}

// conversations returns what the model has heard since play, of the prompts that hold the text.
func (m *machine) conversations(text string) []Conversation {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	var found []Conversation
	for _, c := range m.heard {
		if strings.Contains(c.Prompt(), text) {
			found = append(found, c)
		}
	}
	if len(found) == 0 {
		m.Fatalf("the model heard no prompt with %q", text)
	}
	return found
}

// requireResults fails unless each step of the longest such conversation gave a result that holds its text.
func (m *machine) requireResults(prompt string, texts ...string) {
	m.Helper()
	var results []string
	for _, c := range m.conversations(prompt) {
		if len(c.Results) > len(results) {
			results = c.Results
		}
	}
	for i, text := range texts {
		if i >= len(results) || !strings.Contains(results[i], text) {
			m.Errorf("result %d lacks %q", i+1, text)
		}
	}
}

func (m *machine) path(name string) string { return filepath.Join(m.repo, name) }

func (m *machine) write(name, text string) {
	if err := os.MkdirAll(filepath.Dir(m.path(name)), 0o777); err != nil {
		m.Fatal(err)
	}
	if err := os.WriteFile(m.path(name), []byte(text), 0o666); err != nil {
		m.Fatal(err)
	}
}

// read returns "" for a file that is not there.
func (m *machine) read(name string) string {
	data, _ := os.ReadFile(m.path(name))
	return string(data)
}

// shell runs a line of bash in the repository, which must end with that status, and returns its standard output.
func (m *machine) shell(status int, line string) string {
	m.Helper()
	ctx, cancel := context.WithTimeout(m.Context(), 15*time.Minute)
	defer cancel()
	var stderr strings.Builder
	command := exec.CommandContext(ctx, "bash", "-c", line)
	command.Dir, command.Env, command.Stderr = m.repo, m.env, &stderr
	command.WaitDelay = time.Second
	stdout, _ := command.Output()
	m.Logf("$ %s\n%.3000s\n%.3000s", line, stderr.String(), stdout)
	if got := command.ProcessState.ExitCode(); got != status {
		m.Log(m.transcripts())
		m.Fatalf("exit status %d, not %d", got, status)
	}
	return string(stdout)
}

// run is `notch run` with the machine's host.
func (m *machine) run(status int, flags string) gjson.Result {
	m.Helper()
	return gjson.Parse(m.shell(status, "notch run --json --agent "+m.host+" --wait 1m "+flags))
}

// transcripts returns what each agent of the runs so far has printed, in order.
func (m *machine) transcripts() []string {
	names, _ := filepath.Glob(m.path(".git/notch/agents/*/*.log"))
	texts := make([]string, len(names))
	for i, name := range names {
		texts[i] = m.read(strings.TrimPrefix(name, m.repo))
	}
	return texts
}
