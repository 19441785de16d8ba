package artifact

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
)

func parse(t *testing.T, raw string) *Set {
	t.Helper()
	set, err := Parse([]byte(raw))
	if err != nil {
		t.Fatalf("%s: %v", raw, err)
	}
	return set
}

func TestParse(t *testing.T) {
	for _, c := range []struct{ raw, want string }{
		{"", `{}`},
		{" null\n", `{}`},
		{`{"models": null, "classes": []}`, `{}`},
		{Example, strings.ReplaceAll(Example, "\n ", "")},
		{`{"API_ENDPOINTS": [{"Path": " /a ", "request_format": "none"}]}`,
			`{"apiEndpoints":[{"path":"/a","requestFormat":"none"}]}`},
		{`{"dbMigrations": {"name": null, "tables": "users"}}`, `{"dbMigrations":[{"tables":["users"]}]}`},
		{`{"models": [ {"location": [ "a.go", "", "b.go" ]} ]}`, `{"models":[{"location":"a.go, b.go"}]}`},
		{`{"components": [{"props": { "id": [1, true] }}]}`, `{"components":[{"props":"{\"id\":[1,true]}"}]}`},
		{`{"functions": [{"name": "f", "is_exported": false}]}`, `{"functions":[{"name":"f","isExported":false}]}`},
	} {
		set := parse(t, c.raw)
		got, err := json.Marshal(set)
		if err != nil || string(got) != c.want {
			t.Errorf("%s\n got %s, %v\nwant %s", c.raw, got, err, c.want)
		}
		var stored Set
		if err := json.Unmarshal(got, &stored); err != nil || !reflect.DeepEqual(&stored, set) {
			t.Errorf("%s came back as %+v, %v", got, stored, err)
		}
	}
}

func TestParseNamesTheFault(t *testing.T) {
	for _, c := range []struct{ raw, want string }{
		{`{"models": [`, "artifacts: unexpected end"},
		{`nope`, "artifacts: invalid character"},
		{`[]`, "artifacts: expected an object, not a list"},
		{`{"funtions": []}`, `artifacts.funtions: unknown kind; did you mean "functions"?`},
		{`{"api": []}`, `artifacts.api: unknown kind; did you mean "apiEndpoints"?`},
		{`{"a\nb": []}`, `artifacts.a\nb: unknown kind`},
		{`{"functions": "f"}`, "artifacts.functions: expected a list of objects, not a string"},
		{`{"functions": [null]}`, "artifacts.functions[0]: expected an object, not null"},
		{`{"functions": [{"name": "f"}, {"name": 1}]}`, "artifacts.functions[1].name: expected a string, not a number"},
		{`{"functions": [{"namez": "f"}]}`, `artifacts.functions[0].namez: unknown field; did you mean "name"?`},
		{`{"classes": [{"isExported": "yes"}]}`,
			"artifacts.classes[0].isExported: expected true or false, not a string"},
		{`{"classes": [{"methods": ["a", {}]}]}`, "artifacts.classes[0].methods[1]: expected a string, not an object"},
		{`{"models": [{"name": "a", "Name": "b"}]}`, "artifacts.models[0].name: given twice"},
		{`{"models": [{}]}`, "artifacts.models[0]: the item is empty"},
		{`{"models": [{"name": " "}]}`, "artifacts.models[0]: the item is empty"},
	} {
		if _, err := Parse([]byte(c.raw)); err == nil || !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("%s\n got %v\nwant %s", c.raw, err, c.want)
		}
	}
}

func TestMarkdown(t *testing.T) {
	const none = "_No artifacts recorded_.\n"
	if got := (*Set)(nil).Markdown(); got != none {
		t.Errorf("nil gave %q", got)
	}
	for _, c := range []struct{ raw, want string }{
		{`{}`, none},
		{
			`{"apiEndpoints": [{"method": "get", "path": "/a", "responseFormat": "<b>"}, {"path": "/c d"}]}`,
			"### API Endpoints\n\n#### get /a\n- **Response Format:** \\<b>\n\n#### Endpoint\n- **Path:** /c d\n",
		},
		{
			`{"classes": [{"name": "a\n## b", "methods": ["c", "d"], "isExported": false}, {"isExported": true}]}`,
			"### Classes\n\n#### a ## b\n- **Methods:** c, d\n- **Exported:** No\n\n#### Unnamed\n" +
				"- **Exported:** Yes\n",
		},
		{
			`{"integrations": [{"dataFlow": "a"}], "models": [{"name": "b"}], "dbMigrations": [{"name": ` +
				`"c", "tables": "d"}]}`,
			"### Database Migrations\n\n#### c\n- **Tables:** d\n\n### Models\n\n#### b\n\n### Integrations\n\n" +
				"#### Integration\n- **Data Flow:** a\n",
		},
	} {
		if got := parse(t, c.raw).Markdown(); got != c.want {
			t.Errorf("%s\n got %q\nwant %q", c.raw, got, c.want)
		}
	}
}
