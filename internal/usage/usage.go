// Package usage owns the tokens and the money that agents use. What nobody reported is unknown, and never zero.
package usage

import "math"

// Usage is what one call of an agent used, or several. A figure that is nil is unknown.
type Usage struct {
	// InputTokens includes those that came from a cache.
	InputTokens  *int64   `json:"input_tokens,omitempty"`
	OutputTokens *int64   `json:"output_tokens,omitempty"`
	CostUSD      *float64 `json:"cost_usd,omitempty"`
	// Partial is true of a sum in which some figure leaves out calls that did not report it.
	Partial bool `json:"partial,omitempty"`
}

// Known reports whether there is any figure.
func (u Usage) Known() bool { return u.InputTokens != nil || u.OutputTokens != nil || u.CostUSD != nil }

// Tokens returns the input and output tokens that are known.
func (u Usage) Tokens() int64 { return orZero(u.InputTokens) + orZero(u.OutputTokens) }

// Dollars returns the cost that is known.
func (u Usage) Dollars() float64 { return orZero(u.CostUSD) }

// Valid reports whether each figure is one that a call could have, and small enough to be added up.
func (u Usage) Valid() bool {
	return plausible(u.InputTokens) && plausible(u.OutputTokens) && plausible(u.CostUSD)
}

// Since returns the tokens that a running total has gained since an earlier one. If u has not grown, it is not a
// running total, and is returned as it is.
func (u Usage) Since(earlier Usage) Usage {
	if orZero(u.InputTokens) <= orZero(earlier.InputTokens) || orZero(u.OutputTokens) < orZero(earlier.OutputTokens) {
		return u
	}
	return Usage{
		InputTokens:  new(orZero(u.InputTokens) - orZero(earlier.InputTokens)),
		OutputTokens: new(orZero(u.OutputTokens) - orZero(earlier.OutputTokens)),
	}
}

// Sum adds up what is known.
func Sum(parts ...Usage) Usage {
	var sum Usage
	for _, part := range parts {
		sum.InputTokens = add(sum.InputTokens, part.InputTokens)
		sum.OutputTokens = add(sum.OutputTokens, part.OutputTokens)
		sum.CostUSD = add(sum.CostUSD, part.CostUSD)
	}
	for _, part := range parts {
		sum.Partial = sum.Partial || part.Partial || part.figures() < sum.figures()
	}
	if sum.CostUSD != nil {
		const places = 1e9 // so that 0.1 and 0.2 make 0.3
		sum.CostUSD = new(math.Round(*sum.CostUSD*places) / places)
	}
	return sum
}

func (u Usage) figures() (n int) {
	for _, known := range []bool{u.InputTokens != nil, u.OutputTokens != nil, u.CostUSD != nil} {
		if known {
			n++
		}
	}
	return n
}

type number interface{ int64 | float64 }

func orZero[N number](n *N) N {
	if n == nil {
		return 0
	}
	return *n
}

func add[N number](a, b *N) *N {
	if a == nil && b == nil {
		return nil
	}
	return new(orZero(a) + orZero(b))
}

func plausible[N number](n *N) bool { return orZero(n) >= 0 && orZero(n) <= 1e12 }
