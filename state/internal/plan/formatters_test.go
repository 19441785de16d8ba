package plan

import (
	"strings"
	"testing"

	"github.com/notch/notch/internal/typeset"
)

const longText = "Use Vec<T> or *x* from https://example.com, and then a tail that goes on past eighty columns"

func TestLongBlockIsExcusedAndUndone(t *testing.T) {
	const source = "# Plan\n\n- [ ] 1. First\n"
	before, _ := Parse([]byte(source))
	blocked, _ := Parse(before.Block("1", longText))
	task := blocked.Task("1")
	if typeset.HasLongLine(blocked.Body()) || task.BlockedReason != longText || task.Title != "First" {
		t.Errorf("blocked:\n%s", blocked.Body())
	}
	if task.Digest() != before.Task("1").Digest() || string(blocked.WithoutProgress()) != source {
		t.Errorf("the block changed the task's text:\n%s", blocked.Body())
	}
	if got := string(blocked.Unblock("1")); got != source {
		t.Errorf("unblocked:\n%s", got)
	}
}

func TestAnswerHasNoTagOrBareAddress(t *testing.T) {
	for _, prompt := range []string{"", "  - _Prompt: Task: Do it | Restrictions: None | Success: Done_\n"} {
		before, _ := Parse([]byte("# Plan\n\n- [ ] 1. First\n" + prompt))
		after, _ := Parse(before.AddAnswer("1", longText))
		body := after.Body()
		if strings.Contains(body, "<T>") || strings.Contains(body, "://") ||
			!strings.HasSuffix(after.Task("1").Prompt().Restrictions, longText) {
			t.Errorf("answered:\n%s", body)
		}
	}
}
