// Package parsed keeps a command from parsing the same bytes twice. A command reads a plan and a workflow
// at each load, and again when it judges a commit. In history, it reads each commit's plan again as a parent's.
package parsed

import (
	"bytes"
	"sync"

	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/plan"
)

// Memo remembers by content, so it is never stale. It is safe for concurrent use, and a nil Memo remembers nothing.
type Memo struct {
	mutex sync.Mutex
	// plans has the newest first.
	plans     [3]parsedPlan
	workflows map[string]*workflow.Workflow
}

type parsedPlan struct {
	source []byte
	plan   *plan.Plan
}

// Plan is dialect.Parse. The caller must not change source afterwards.
func (m *Memo) Plan(dialect plan.Dialect, source []byte) (*plan.Plan, error) {
	if m == nil {
		return dialect.Parse(source)
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	for _, known := range m.plans {
		if known.plan != nil && known.plan.Dialect == dialect && bytes.Equal(known.source, source) {
			return known.plan, nil
		}
	}
	p, err := dialect.Parse(source)
	if err == nil {
		copy(m.plans[1:], m.plans[:])
		m.plans[0] = parsedPlan{source, p}
	}
	return p, err
}

// Workflow is workflow.Parse.
func (m *Memo) Workflow(source []byte) (*workflow.Workflow, error) {
	if m == nil {
		return workflow.Parse(source)
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if known, found := m.workflows[string(source)]; found {
		return known, nil
	}
	w, err := workflow.Parse(source)
	if err == nil {
		if m.workflows == nil {
			m.workflows = map[string]*workflow.Workflow{}
		}
		m.workflows[string(source)] = w
	}
	return w, err
}
