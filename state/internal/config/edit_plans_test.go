package config

import "testing"

func TestAddPlans(t *testing.T) {
	for before, want := range map[string]string{
		"plans = [\"a/*.md\"] # ours\n[checks]\ntest = \"x\"\n": "plans = [\"a/*.md\", \"n/*.md\"] # ours\n" +
			"[checks]\ntest = \"x\"\n",
		"plans = [\r\n 'a.md', # it's\r\n 'b.md',\r\n]\r\n": "plans = [\r\n 'a.md', # it's\r\n" +
			" 'b.md', \"n/*.md\",\r\n]\r\n",
	} {
		if got, err := AddPlans([]byte(before), "n/*.md"); err != nil || string(got) != want {
			t.Errorf("%q: got %q, %v", before, got, err)
		}
	}
}
