package limit

import (
	"strings"
	"testing"
)

func TestTOMLCountsOnlyStructure(t *testing.T) {
	deep := strings.Repeat("[{.", 20)
	for text, sound := range map[string]bool{
		strings.Repeat("[a.b]\nc = [{d = [1.5, 2.5]}]\n", 20): true,
		"# " + deep:                      true,
		`a = "\"` + deep + `"`:           true,
		"a = '''\n'" + deep + "'''":      true,
		"a = " + deep:                    false,
		strings.Repeat("a.", 20) + "a=1": false,
		strings.Repeat("a = {\n", 20):    false,
		`a = ['\', ` + deep:              false,
		`a = ["""b"""", "", ` + deep:     false,
	} {
		if err := TOML([]byte(text)); (err == nil) != sound {
			t.Errorf("%q: %v", text, err)
		}
	}
}
