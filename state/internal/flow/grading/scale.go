package grading

// Scale is what a review gives scores for.
type Scale struct {
	Items []Item `toml:"items" json:"items"`
	// Threshold is the share of the highest possible total, in percent, under which a review fails.
	Threshold float64 `toml:"threshold" json:"threshold"`
}

// Item is one thing that gets a score, from Min to Max.
type Item struct {
	// ID is its key among the scores.
	ID       string  `toml:"id" json:"id"`
	Label    string  `toml:"label" json:"label,omitempty"`
	Min      float64 `toml:"min" json:"min,omitempty"`
	Max      float64 `toml:"max" json:"max"`
	Criteria string  `toml:"criteria" json:"criteria,omitempty"`
}
