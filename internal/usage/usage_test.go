package usage

import (
	"encoding/json"
	"testing"
)

func TestSumKeepsTheUnknownUnknown(t *testing.T) {
	tokens := Usage{InputTokens: new(int64(5)), OutputTokens: new(int64(0))}
	for want, parts := range map[string][]Usage{
		`{}`:                                    {{}, {}},
		`{"input_tokens":10,"output_tokens":0}`: {tokens, tokens},
		`{"cost_usd":0.3}`:                      {{CostUSD: new(0.1)}, {CostUSD: new(0.2)}},
		`{"cost_usd":1,"partial":true}`:         {{}, {CostUSD: new(1.0)}},
		`{"input_tokens":5,"output_tokens":0,"cost_usd":1,"partial":true}`: {tokens, {CostUSD: new(1.0)}},
	} {
		if got, _ := json.Marshal(Sum(parts...)); string(got) != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
