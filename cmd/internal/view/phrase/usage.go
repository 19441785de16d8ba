package phrase

import (
	"fmt"

	"github.com/notch/notch/state"
)

const unknown = "unknown"

// Usage says what agents have used. It is empty if they reported nothing.
func Usage(u state.Usage) string {
	if !u.Known() {
		return ""
	}
	text := fmt.Sprintf("%s tokens in and %s out, cost %s", Tokens(u.InputTokens), Tokens(u.OutputTokens), Cost(u))
	if u.Partial {
		return text + ", not counting what some calls did not report"
	}
	return text
}

// Cost gives money to the cent, and never as zero unless it is.
func Cost(u state.Usage) string {
	switch {
	case u.CostUSD == nil:
		return unknown
	case *u.CostUSD > 0 && *u.CostUSD < 0.01:
		return "<$0.01"
	}
	return fmt.Sprintf("$%.2f", *u.CostUSD)
}

// Tokens gives a count that may be unknown, and rounds a large one.
func Tokens(n *int64) string {
	switch {
	case n == nil:
		return unknown
	case *n >= 1e6:
		return fmt.Sprintf("%.1fM", float64(*n)/1e6)
	case *n >= 1e4:
		return fmt.Sprintf("%dk", *n/1e3)
	}
	return fmt.Sprint(*n)
}
