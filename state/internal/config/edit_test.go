package config

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestSetTest(t *testing.T) {
	for name, c := range map[string]struct{ before, after string }{
		"empty file":    {"", "[checks]\ntest = \"new\"\n"},
		"no table":      {"workflow = 'x'", "workflow = 'x'\n\n[checks]\ntest = \"new\"\n"},
		"no key":        {"[ checks ] # c\nlint = 'l'\n", "[ checks ] # c\ntest = \"new\"\nlint = 'l'\n"},
		"bare header":   {"[checks]", "[checks]\ntest = \"new\"\n"},
		"replaced":      {"[checks]\n  test='old'  # it's \"mine\"\n", "[checks]\n  test=\"new\"  # it's \"mine\"\n"},
		"unchanged":     {"[checks]\ntest = 'new'", "[checks]\ntest = 'new'"},
		"quoted key":    {"[checks]\n\"test\" = \"a \\\" # b\"\n", "[checks]\n\"test\" = \"new\"\n"},
		"empty value":   {"[checks]\ntest = \"\"\n", "[checks]\ntest = \"new\"\n"},
		"many lines":    {"[checks]\ntest = '''\na 'b''''\nlint = 'l'", "[checks]\ntest = \"new\"\nlint = 'l'"},
		"dotted":        {"checks.lint = 'l'\n", "checks.test = \"new\"\nchecks.lint = 'l'\n"},
		"inline":        {"checks = { lint = 'l', test = 'old' }", "checks = { lint = 'l', test = \"new\" }"},
		"inline, added": {"checks = { lint = 'l' }", "checks = { test = \"new\", lint = 'l' }"},
		"inline, empty": {"checks = {}", "checks = { test = \"new\" }"},
		"Windows":       {"\uFEFF[checks]\r\nlint = 'l'\r\n", "\uFEFF[checks]\r\ntest = \"new\"\r\nlint = 'l'\r\n"},
		"an override":   {"[plan.a.checks]\ntest = 'a'\n", "[plan.a.checks]\ntest = 'a'\n\n[checks]\ntest = \"new\"\n"},
		"a look-alike": {
			"[checks]\nlint = '''\ntest = 'x'\n'''\ntest = 'x'\n",
			"[checks]\nlint = '''\ntest = 'x'\n'''\ntest = \"new\"\n",
		},
	} {
		if got, err := SetTest([]byte(c.before), "new"); err != nil || string(got) != c.after {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestSetWorkflow(t *testing.T) {
	for before, after := range map[string]string{
		"":                             "workflow = \"new\"\n",
		"# top":                        "# top\nworkflow = \"new\"\n",
		"# top\n\n[checks]\n":          "# top\nworkflow = \"new\"\n\n[checks]\n",
		"\uFEFF[plan.a]\nworkflow='a'": "\uFEFFworkflow = \"new\"\n[plan.a]\nworkflow='a'",
		"workflow = 'old' # why\r\n":   "workflow = \"new\" # why\r\n",
	} {
		if got, err := SetWorkflow([]byte(before), "new"); err != nil || string(got) != after {
			t.Errorf("%q: got %q, %v", before, got, err)
		}
	}
}

func TestSetRefusesWhatItCannotKeep(t *testing.T) {
	for name, text := range map[string]string{
		"invalid": "tset = 1", "UTF-16": "\xff\xfe#\x00\n\x00", "UTF-16, no EOL": "\xff\xfe#\x00",
	} {
		for _, set := range []func([]byte, string) ([]byte, error){SetTest, SetWorkflow} {
			if got, err := set([]byte(text), "new"); !isBadConfig(err) {
				t.Errorf("%s: got %q, %v", name, got, err)
			}
		}
	}
}

func TestRenderShowsTheLineToFillIn(t *testing.T) {
	text := string(Render(Initial{}))
	if !strings.Contains(text, "\n# test = \"\"") || !reflect.DeepEqual(parse(t, text), parse(t, "")) {
		t.Errorf("got\n%s", text)
	}
}

func TestAnyCommandSurvivesRenderAndSet(t *testing.T) {
	command := rapid.OneOf(rapid.String(), rapid.StringOf(rapid.RuneFrom([]rune("\"'\\#=<\r\n\t\x7f\uFFFD {}x"))))
	rapid.Check(t, func(t *rapid.T) {
		initial := Initial{Workflow: "quick", Plans: []string{`it's "a"/*.md`}}
		for _, slot := range initial.Checks.slots() {
			*slot.command = commandText(command.Draw(t, slot.key))
		}
		initial.Checks.Timeout = time.Duration(rapid.IntRange(1, 20).Draw(t, "minutes")) * time.Minute
		initial.Checks.Parallel = 1
		readsAs := func(data []byte) {
			c, err := Parse(data)
			if err != nil ||
				!reflect.DeepEqual(Initial{Workflow: c.For("").Workflow, Plans: c.Plans, Checks: c.For("").Checks},
					initial) {
				t.Fatalf("got %+v, %v from\n%s", c, err, data)
			}
		}
		data := Render(initial)
		readsAs(data)

		initial.Checks.Test = commandText(command.Draw(t, "new test"))
		data, err := SetTest(data, initial.Checks.Test)
		if err != nil {
			t.Fatal(err)
		}
		readsAs(data)
	})
}

func FuzzSetTest(f *testing.F) {
	f.Add(everyKey)
	f.Add("checks = { test = '''a''' }")
	f.Fuzz(func(t *testing.T, text string) {
		edited, err := SetTest([]byte(text), "new")
		if err != nil && !isBadConfig(err) || err == nil && parse(t, string(edited)).For("").Checks.Test != "new" {
			t.Fatalf("got %q, %v", edited, err)
		}
	})
}

func TestSetPlanWorkflow(t *testing.T) {
	const table = "[plan.\"a\"]\nworkflow = \"new\"\n"
	for before, after := range map[string]string{
		"":                                 table,
		"workflow = 'new'":                 "workflow = 'new'\n\n" + table,
		"[plan.b]\nworkflow = 'old'\n":     "[plan.b]\nworkflow = 'old'\n\n" + table,
		"[plan.a.checks]\ntest = 't'\n":    "[plan.a.checks]\ntest = 't'\n\n" + table,
		"[plan.a] # c\r\ncopy = []\r\n":    "[plan.a] # c\r\nworkflow = \"new\"\r\ncopy = []\r\n",
		"[plan.'a']\nworkflow = 'old' # c": "[plan.'a']\nworkflow = \"new\" # c",
		"[plan.a]\nworkflow = 'new'":       "[plan.a]\nworkflow = 'new'",
		"plan.a.copy = []\n":               "plan.\"a\".workflow = \"new\"\nplan.a.copy = []\n",
		"[plan]\na.copy = []\n":            "[plan]\n\"a\".workflow = \"new\"\na.copy = []\n",
		"plan = { b = {}, a = {} }":        "plan = { b = {}, a = { workflow = \"new\" } }",
		"plan = { b = {} }":                "plan = { \"a\".workflow = \"new\", b = {} }",
	} {
		if got, err := SetPlanWorkflow([]byte(before), "a", "new"); err != nil || string(got) != after {
			t.Errorf("%q: got %q, %v", before, got, err)
		}
	}
	const odd = `v1.2 "é"`
	got, err := SetPlanWorkflow([]byte(everyKey), odd, "new")
	if err != nil || parse(t, string(got)).For(odd).Workflow != "new" {
		t.Errorf("got %q, %v", got, err)
	}
	for text, plan := range map[string]string{"tset = 1": "a", "": "specs/a", "\xff\xfe#\x00": "a"} {
		if got, err := SetPlanWorkflow([]byte(text), plan, "new"); err == nil {
			t.Errorf("%q for %s: got %q, %v", text, plan, got, err)
		}
	}
}

func TestRenderSmoke(t *testing.T) {
	full := Smoke{"serve", 8000, time.Second, []Probe{{"/a", []int{200, 401}}, {"/b", []int{204}}}}
	for _, c := range []struct{ given, want Smoke }{
		{full, full},
		{Smoke{Start: "serve"}, Smoke{Start: "serve", Port: 3000, Timeout: time.Minute}},
		{Smoke{Port: 8000}, defaults().Smoke},
	} {
		if got := parse(t, string(Render(Initial{Smoke: c.given}))).For("").Smoke; !reflect.DeepEqual(got, c.want) {
			t.Errorf("got %+v, want %+v", got, c.want)
		}
	}
}
