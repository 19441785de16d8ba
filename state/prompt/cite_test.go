package prompt

import (
	"slices"
	"strings"
	"testing"
)

const requirements = `# Requirements

### Requirement 1: Login

#### Acceptance Criteria

1. It admits.

### **Requirement 2**

` + "```\n### Requirement 3\n```" + `

## Non-functional

### NFR-001 - Speed
Quick.
### 4.1 One
### 4.2 Another
### 5 Twice
### 5 Twice
`

func TestARequirementIsCitedByItsLines(t *testing.T) {
	savings := map[string]string{
		"clean": requirements, "BOM": "\ufeff" + requirements, "CRLF": strings.ReplaceAll(requirements, "\n", "\r\n"),
	}
	for _, c := range []struct{ ids, want []string }{
		{[]string{"1"}, []string{"3-7"}},
		{[]string{"1.1", "1.2", "Requirement 2"}, []string{"3-7", "9-13"}},
		{[]string{"nfr-001"}, []string{"17-18"}},
		{[]string{"4.2"}, []string{"20-20"}},
		// A part of what the task names would pass for the whole.
		{[]string{"1", "3"}, nil},
		{[]string{"5"}, nil},
		{[]string{"All"}, nil},
	} {
		for saving, text := range savings {
			if got := sectionsOf([]byte(text), c.ids); !slices.Equal(got, c.want) {
				t.Errorf("%s, %q: got %q, want %q", saving, c.ids, got, c.want)
			}
		}
	}
}
