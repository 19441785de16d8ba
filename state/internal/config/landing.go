package config

import (
	"strings"

	"github.com/notch/notch/state/internal/flow/workflow"
)

func landing(n node) (workflow.LandingStyle, error) {
	word, err := text(n)
	if err != nil {
		return "", err
	}
	style := workflow.LandingStyle(strings.ToLower(strings.TrimSpace(word)))
	if style != workflow.Squash && style != workflow.Merge {
		return "", n.errorf("has %q, which is no way of landing", word).
			WithFix("write %q or %q", workflow.Squash, workflow.Merge)
	}
	return style, nil
}
