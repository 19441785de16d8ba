package prose

import "testing"

func TestTitle(t *testing.T) {
	for text, want := range map[string]string{"": "", "proven": "Proven", "été": "Été", "1 task": "1 task"} {
		if got := Title(text); got != want {
			t.Errorf("Title(%q) = %q, want %q", text, got, want)
		}
	}
}
