package rubric

import (
	"math"
	"strings"
)

// threshold is the pass mark as it was written. Its line is 0 when there is none.
type threshold struct {
	line       int
	key, value string
}

func isThreshold(key string) bool {
	rest, ok := strings.CutPrefix(strings.TrimPrefix(normalize(key), "pass"), "threshold")
	return ok && (rest == "" || rest == "pct" || rest == "percent")
}

func (d *draft) setThreshold(t threshold) error {
	if first := d.threshold.line; first > 0 {
		return errorAt(t.line, "the threshold was already given on line %d", first).WithFix("keep one of the two")
	}
	d.threshold = t
	return nil
}

// percent reads "70%", "9/15" and "9/15 (60%)", and a bare number where it can mean only one thing.
func (t threshold) percent(total float64) (float64, error) {
	if t.line == 0 {
		return defaultThreshold, nil
	}
	value, _, _ := strings.Cut(t.value, "(")
	value, marked := strings.CutSuffix(strings.TrimSpace(value), "%")
	points, outOf, isShare := strings.Cut(value, "/")
	n, ok := number(points)
	bare := !strings.HasSuffix(normalize(t.key), "pct") && !strings.HasSuffix(normalize(t.key), "percent")
	switch whole, _ := number(outOf); {
	case !ok || marked && !isShare:
	case isShare && math.Abs(whole-total) > 1e-9:
		return 0, errorAt(t.line, "the threshold is %.20q, but the items add up to %g", t.value, total).
			WithFix("write it out of %g, or as a percentage such as 60%%", total)
	case isShare:
		n = math.Floor(1e6*n/total) / 1e4 // rounded down, so that exactly these points pass
	case 0 < n && n < 1 && bare:
		n = math.Round(1e6*n) / 1e4
	case 0 < n && (n < 1 || bare && n <= total && total != 100):
		return 0, errorAt(t.line, "it is not clear what the threshold %g counts", n).
			WithFix("write a percentage such as 60%%, or points out of %g such as %g/%g", total, total, total)
	}
	if !ok || n > 100 {
		return 0, errorAt(t.line, "the threshold is %.20q", t.value).WithFix("write a percentage from 0%% to 100%%")
	}
	return n, nil
}
