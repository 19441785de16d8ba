package artifact

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
)

// What is taken reads the same from the journal's form, and gives a log one heading an item, whatever its text.
func FuzzParse(f *testing.F) {
	f.Add(Example)
	f.Add(`{"api_endpoints": {"method": "GET\n# x", "path": ["a", "b"], "request_format": {"a": [1]}}, "Models": null}`)
	f.Fuzz(func(t *testing.T, text string) {
		set, err := Parse([]byte(text))
		if err != nil {
			if !strings.HasPrefix(err.Error(), "artifacts") {
				t.Fatalf("the refusal names no path: %v", err)
			}
			return
		}
		stored, err := json.Marshal(set)
		if err != nil {
			t.Fatal(err)
		}
		if again, err := Parse(stored); err != nil || !reflect.DeepEqual(again, set) {
			t.Fatalf("%s is read back as %+v, %v", stored, again, err)
		}
		items := 0
		for _, k := range set.kinds() {
			items += len(k.items)
		}
		if page := set.Markdown(); strings.Count(page, "\n#### ") != items {
			t.Fatalf("%d items give:\n%s", items, page)
		}
	})
}
