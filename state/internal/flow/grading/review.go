package grading

import "fmt"

// Review is what one reviewer handed in.
type Review struct {
	Expert       string            `json:"expert,omitempty"`
	Summary      string            `json:"summary,omitempty"`
	Observations map[string]string `json:"observations,omitempty"`
	Findings     []Finding         `json:"findings,omitempty"`
	// Fixed holds what the reviewer mended, and Edited the files that git saw change.
	Fixed  []Finding `json:"fixed,omitempty"`
	Edited []string  `json:"edited,omitempty"`
	Scores []Score   `json:"scores,omitempty"`
	// Notes holds the rubric's further lists, such as strengths or risks.
	Notes Answers `json:"notes,omitempty"`
	// Stated and StatedScore are what the reviewer expects. They never decide anything.
	Stated      string   `json:"stated,omitempty"`
	StatedScore *float64 `json:"stated_score,omitempty"`

	Actor string `json:"-"`
	// Objects is true when this review alone would not pass.
	Objects bool `json:"-"`
}

// Finding is one thing that a reviewer saw.
type Finding struct {
	Grade  string `json:"grade"`
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
	Issue  string `json:"issue"`
	Advice string `json:"advice,omitempty"`
	// Tag is the rubric's label, such as a dimension or the task at fault.
	Tag string `json:"tag,omitempty"`
}

// Place returns the finding's file and line, as far as it has them.
func (f Finding) Place() string {
	if f.File == "" || f.Line == 0 {
		return f.File
	}
	return fmt.Sprintf("%s:%d", f.File, f.Line)
}
