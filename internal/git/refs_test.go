package git

import (
	"strings"
	"testing"
)

func TestRefNameIsOneValidComponent(t *testing.T) {
	c := Checkout{Root: t.TempDir()}
	texts := []string{
		"plain", "", "-rf", ".hidden", "a..b...c", "x.lock", "x.", "a b/c", "@{1}", "~^:?*[\\", "line\nbreak", "計画",
	}
	for _, text := range texts {
		name := RefName(text)
		err := c.Command("check-ref-format", "refs/heads/"+name+"/1").Run(t.Context())
		if err != nil || strings.Contains(name, "/") || name[0] == '-' {
			t.Errorf("RefName(%q) = %q: %v", text, name, err)
		}
	}
	if got := RefName("001-add_search.v2"); got != "001-add_search.v2" {
		t.Errorf("an ordinary name became %q", got)
	}
}
