package plan

import (
	"regexp"
	"strings"

	"github.com/notch/notch/state/internal/plan/item"
)

// storyStatus finds "Status: done" in any emphasis, and the word under a heading "Status".
var storyStatus = regexp.MustCompile(`(?im)^[#*_ ]*status[*_ ]*(?::|$)[\s*_:'"]*(.*)`)

// SaysDone reports whether the plan is a story whose own status is done, whatever its boxes say.
func (p *Plan) SaysDone() bool {
	const opening = 2000
	if !p.Story {
		return false
	}
	text := strings.ReplaceAll(p.doc.Text[:min(len(p.doc.Text), opening)], "\r", "\n")
	match := storyStatus.FindStringSubmatch(text)
	return match != nil && item.StatusMark(match[1]) == Done
}
