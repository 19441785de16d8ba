package journal

import (
	"errors"
	"fmt"
	"testing"

	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
)

func TestANewerVersionIsToldFromDamage(t *testing.T) {
	const blocked = `{"v":1,"seq":1,"task":"1","type":"blocked","status":"blocked"}` + "\n"
	newer := fmt.Sprintf(`{"v":%d,"seq":"two","type":{}}`+"\n", flow.CurrentRules+1)
	for name, c := range map[string]struct {
		journal string
		line    int
		newer   bool
	}{
		"from the first line":              {newer, 1, true},
		"after an event that replays":      {blocked + newer, 2, true},
		"after one that does not":          {blocked + blocked + newer, 3, true},
		"after a line that is not JSON":    {"{\n" + newer, 2, true},
		"without a version":                {`{"seq":1}` + "\n", 1, false},
		"with a version that is no number": {`{"v":"2"}` + "\n", 1, false},
		"damaged twice":                    {blocked + "{\n{\n", 2, false},
	} {
		reader := NewReader(plan.Locate("demo/tasks.md"), func(string) ([]byte, error) {
			return []byte(c.journal), nil
		})
		_, err := reader.Task("1")
		bad, ok := errors.AsType[*Error](err)
		if !ok || bad.Line != c.line || IsNewer(err) != c.newer || (bad.Fix() == "upgrade notch") != c.newer {
			t.Errorf("%s: got %v, want line %d and newer = %t", name, err, c.line, c.newer)
		}
		if _, err := reader.Plan(); IsNewer(err) != c.newer {
			t.Errorf("%s, as a plan's journal: got %v", name, err)
		}
	}
}
