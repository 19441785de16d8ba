package submission

import (
	"math"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/notch/notch/internal/usage"
	"github.com/notch/notch/state/internal/charset"
)

// SplitUsage takes out of the input what the agent says that it used. Input that holds no more than that becomes none.
// A figure that cannot be read is unknown, and is no reason to refuse the work.
func (i Input) SplitUsage() (Input, usage.Usage) {
	o, err := document(i.JSON)
	if _, found := o.fields["usage"]; err != nil || !found {
		return i, usage.Usage{}
	}
	var used usage.Usage
	if figures, err := objectOf(o.take("usage"), "usage."); err == nil {
		used.InputTokens, used.OutputTokens = count(figures, "input_tokens"), count(figures, "output_tokens")
		used.CostUSD = figure(figures, "cost_usd")
	}
	var members []string
	for key, value := range gjson.ParseBytes(charset.Lenient(i.JSON)).ForEach {
		if fold(key.Str) != "usage" {
			members = append(members, key.Raw+":"+value.Raw)
		}
	}
	i.JSON = nil
	if len(members) > 0 {
		i.JSON = []byte("{" + strings.Join(members, ",") + "}")
	}
	return i, used
}

func figure(o object, key string) *float64 {
	n, err := strconv.ParseFloat(strings.TrimPrefix(o.scalar(key), "$"), 64)
	if err != nil || !(usage.Usage{CostUSD: &n}).Valid() {
		return nil
	}
	return &n
}

func count(o object, key string) *int64 {
	n := figure(o, key)
	if n == nil {
		return nil
	}
	return new(int64(math.Round(*n)))
}
