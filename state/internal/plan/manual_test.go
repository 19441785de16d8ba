package plan_test

import (
	"strings"
	"testing"

	"github.com/notch/notch/state/internal/plan"
)

func TestManual(t *testing.T) {
	for text, want := range map[string]bool{
		"- [ ] 1. Sign\n  - _Manual: true_\n":                      true,
		"- [ ] 1. Sign\n  - manual : true\n":                       true,
		"- [ ] 1. Sign\n  - **MANUAL**: Yes\n":                     true,
		"- [ ] 1. Sign\n  - Manual: `true`\n":                      true,
		"- [ ] T001 Sign _Manual: true_\n":                         true,
		"- [ ] 1. Sign\n  - _Requirements: 1_ _Manual: true_\n":    true,
		"### Task 1: Sign\n\n**Manual:** true\n\n- [ ] Ask\n":      true,
		"- [ ] 1. Legal\n  - Manual: true\n  - [ ] 1.1 Sign\n":     true,
		"- [ ] 1. Sign\n  - _Prompt: Task: x_\n  - _Manual: true_": true,
		"- [ ] 1. Sign\n  - _Manual: false_\n":                     false,
		"- [ ] 1. Sign\n  - Manual: open the page\n":               false,
		"- [ ] 1. Sign\n  - Manual: yesterday's is wrong\n":        false,
		"- [ ] 1. Write the manual: true to the code\n":            false,
	} {
		for _, saved := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")} {
			p, err := plan.Parse([]byte(saved))
			if err != nil {
				t.Fatal(err)
			}
			if got := p.Tasks[len(p.Tasks)-1].Manual(); got != want {
				t.Errorf("%q: Manual is %v", saved, got)
			}
		}
	}
}
