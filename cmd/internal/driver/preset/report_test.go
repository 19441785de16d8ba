package preset

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// sample reads what the real host printed under .ci/hosts, where the model was scripted.
func sample(t *testing.T, host, name string) Report {
	t.Helper()
	output, err := os.ReadFile(filepath.Join("testdata", host, name+".txt"))
	if err != nil {
		t.Fatal(err)
	}
	return read(host, string(output))
}

func read(host, output string) Report {
	p, _ := Named(host)
	return p.Read([]byte(output))
}

func figures(r Report) string {
	data, _ := json.Marshal(r.Usage)
	return string(data)
}

// Each answer of the scripted model takes 1,000 tokens and gives 50. The first call had nine, and the second two.
func TestUsageOfRealHosts(t *testing.T) {
	for host, want := range map[string][2]string{
		"claude": {
			`{"input_tokens":9000,"output_tokens":450,"cost_usd":0.03132}`,
			`{"input_tokens":2000,"output_tokens":100,"cost_usd":0.00696}`,
		},
		"codex": {`{"input_tokens":9000,"output_tokens":450}`, `{"input_tokens":2000,"output_tokens":100}`},
		// It has one more answer, in which the model is chosen.
		"gemini": {`{"input_tokens":10000,"output_tokens":500}`, `{"input_tokens":3000,"output_tokens":150}`},
		"opencode": {
			`{"input_tokens":9000,"output_tokens":450,"cost_usd":0.02403}`,
			`{"input_tokens":2000,"output_tokens":100,"cost_usd":0.00534}`,
		},
	} {
		first, second := sample(t, host, "served"), sample(t, host, "resumed")
		if second.Cumulative {
			second.Usage = second.Usage.Since(first.Usage)
		}
		if got := [2]string{figures(first), figures(second)}; got != want {
			t.Errorf("%s: got %s, want %s", host, got, want)
		}
		if first.Conversation == "" || first.Conversation != second.Conversation || first.Failure != "" {
			t.Errorf("%s: got %+v, then %+v", host, first, second)
		}
		if host != "codex" && !slices.Equal(first.Denied, []string{"node -e 1"}) {
			t.Errorf("%s: denied %q", host, first.Denied)
		}
	}
	if answer := sample(t, "claude", "report").Answer; !strings.Contains(string(answer), `"observations"`) {
		t.Errorf("the answer is %s", answer)
	}
}

func TestErrorsOfRealHosts(t *testing.T) {
	for _, host := range Names() {
		for name, want := range map[string]Trouble{
			"rate_limit": Passing, "overloaded": Passing, "usage_limit": Passing, "no_credit": Passing,
			"bad_key": Lasting, "too_long": NoTrouble,
		} {
			if r := sample(t, host, name); r.Trouble() != want || want != NoTrouble && r.Failure == "" {
				t.Errorf("%s, %s: got %v from %+v", host, name, r.Trouble(), r)
			}
		}
	}
	for _, host := range []string{"claude", "codex", "opencode"} {
		if r := sample(t, host, "usage_limit"); r.ResetAfter(time.Now()).IsZero() {
			t.Errorf("%s: no reset is read from %q", host, r.Words())
		}
	}
}

func TestOtherOutputs(t *testing.T) {
	const retry = `{"type":"system","subtype":"api_retry","error_status":429,"error":"rate_limit"}` + "\n"
	for _, c := range []struct {
		host, output string
		want         Trouble
	}{
		{"claude", "error: unknown option '--json-schema'", Lasting},
		{"codex", "error: unexpected argument '--ephemeral' found\n\nUsage: codex exec", Lasting},
		{"claude", "Invalid API key · Please run /login\r\n", Lasting},
		{"claude", "{\r\n \"is_error\": true,\r\n \"result\": \"You've hit your session limit\"\r\n}\r\n", Passing},
		{"claude", `{"cut off":"` + "\n" + retry, Passing},
		{"claude", retry + `{"type":"assistant","message":"a rate limit of 429"}` + "\n", NoTrouble},
		{"codex", `{"type":"item.completed","item":{"text":"401 Unauthorized"}}` + "\nKilled\n", NoTrouble},
		{"codex", `{"type":"turn.failed","error":{"message":"stream disconnected before completion"}}`, Passing},
		{"gemini", "When using Gemini API, you must specify the GEMINI_API_KEY environment variable.", Lasting},
		{"gemini", `{"error":{"type":"Error","message":"Try later","code":503}}`, Passing},
		{"opencode", strings.Repeat("{\"a\":\n", 50_000), NoTrouble},
	} {
		if got := read(c.host, c.output).Trouble(); got != c.want {
			t.Errorf("%s: %.200q gives %v, not %v", c.host, c.output, got, c.want)
		}
	}
}

func TestStatedResets(t *testing.T) {
	now := time.Date(2026, time.December, 31, 22, 30, 0, 0, time.UTC)
	for words, want := range map[string]string{
		"Please retry in 1.5s.":                              "12-31 22:30:01",
		"try again in 250ms":                                 "12-31 22:30:00",
		"Retry-After: 90":                                    "12-31 22:31:30",
		"try again in 1 day 2 hours and 5 minutes":           "01-02 00:35:00",
		"Your quota will reset after 1h2m3s.":                "12-31 23:32:03",
		"or try again at 3:20 AM.":                           "01-01 03:20:00",
		"or try again at 10:29 PM.":                          "12-31 22:29:00",
		"or try again at Jan 2nd, 2027 12:05 PM.":            "01-02 12:05:00",
		"You've hit your limit · resets 12am (Europe/Paris)": "12-31 23:00:00",
		"resets Jan 5, 3pm":                                  "01-05 15:00:00",
		"You will regain access on 2027-01-01 at 00:00 UTC.": "01-01 00:00:00",
		"resets at 2027-01-01T02:00:00+01:00":                "01-01 01:00:00",
		"usage limit reached|1798761600":                     "01-01 00:00:00",
		"resets 3am (No/Where)":                              "",
		"retry 3 of 5; try again in a moment":                "",
	} {
		got := ""
		if reset := (Report{Failure: words}).ResetAfter(now); !reset.IsZero() {
			got = reset.UTC().Format("01-02 15:04:05")
			if reset.Sub(now).Abs() > 7*24*time.Hour {
				t.Errorf("%s: got %v", words, reset)
			}
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", words, got, want)
		}
	}
}
