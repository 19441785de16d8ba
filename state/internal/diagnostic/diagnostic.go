// Package diagnostic parses the errors and warnings of linters and compilers, so that two failing runs can be compared.
package diagnostic

import "slices"

// Diagnostic is one complaint, without the line and column that any edit shifts.
type Diagnostic struct {
	// File is relative to the tree where the tool gave a path inside it.
	File    string `json:"file"`
	Message string `json:"message"`
}

func (d Diagnostic) String() string {
	if d.File == "" {
		return d.Message
	}
	return d.File + ": " + d.Message
}

// Report is the diagnostics of one run of a command.
type Report struct {
	// Found has a diagnostic as many times as it was printed.
	Found []Diagnostic `json:"found,omitempty"`
	// Trouble holds the error lines in no known format, such as a tool's crash, with their numbers masked.
	Trouble []string `json:"trouble,omitempty"`
	// Partial reports that there were more than the tool printed, or than notch keeps.
	Partial bool `json:"partial,omitempty"`
}

// Added returns the diagnostics that occur more often in r than in base, for two runs that both failed. known is false
// if the output cannot prove that none was added: either run has no readable diagnostic or is partial, or r has a new
// error line in an unknown format.
func (r Report) Added(base Report) (added []Diagnostic, known bool) {
	if len(r.Found) == 0 || len(base.Found) == 0 || r.Partial || base.Partial {
		return nil, false
	}
	had := map[Diagnostic]int{}
	for _, d := range base.Found {
		had[d]++
	}
	for _, d := range r.Found {
		had[d]--
		if had[d] < 0 {
			added = append(added, d)
		}
	}
	isNew := func(line string) bool { return !slices.Contains(base.Trouble, line) }
	return added, len(added) > 0 || !slices.ContainsFunc(r.Trouble, isNew)
}
