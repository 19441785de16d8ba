package config

import (
	"strings"

	"github.com/notch/notch/state/internal/flow"
)

func landing(n node) (flow.LandingStyle, error) {
	word, err := text(n)
	if err != nil {
		return "", err
	}
	style := flow.LandingStyle(strings.ToLower(strings.TrimSpace(word)))
	if style != flow.Squash && style != flow.Merge {
		return "", n.errorf("has %q, which is no way of landing", word).
			WithFix("write %q or %q", flow.Squash, flow.Merge)
	}
	return style, nil
}
