package query

import (
	"slices"

	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/plan/schedule"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/store/lookup"
)

// GraphResult is who waits for whom in a plan.
type GraphResult struct {
	reply.Reply
	// Tasks holds no parent, and of tasks with the same ID only the first.
	Tasks []Card `json:"tasks"`
	Order
	// Diagnostics holds the plan's errors, which make its order unreliable.
	Diagnostics []reply.Diagnostic `json:"diagnostics,omitempty"`
}

// Order is the shape of a plan. Only CriticalPath changes as tasks are done.
type Order struct {
	// Waves holds every task, done or not. An optional one stands in the first wave in which it could run.
	Waves [][]reply.TaskID `json:"waves"`
	Links []OrderLink      `json:"links"`
	// CriticalPath is a longest chain of required tasks that are not done, each waiting for the one before.
	CriticalPath []reply.TaskID `json:"critical_path"`
}

// OrderLink says that each task of To waits for every task of From.
type OrderLink struct {
	From []reply.TaskID `json:"from"`
	To   []reply.TaskID `json:"to"`
	// Declared is false of an order that follows from the phases, the waves or the document.
	Declared bool `json:"declared"`
}

// Graph returns the plan's tasks with their order.
func Graph(r *repo.Repo) (*GraphResult, error) {
	return onCards(r, func(s *store.Snapshot, cards []Card) *GraphResult {
		cards = slices.DeleteFunc(cards, func(c Card) bool {
			return c.IsParent || s.Plan.Task(plan.ID(c.ID)).Line != c.Line
		})
		return &GraphResult{
			Reply: firstCommand(s), Tasks: cards, Order: order(s), Diagnostics: s.Diagnostics(policy.PlanErrors(s)),
		}
	})
}

func order(s *store.Snapshot) Order {
	links, sorted := schedule.Links(s.Plan, schedule.DefaultOrder(s.Workflow.Order))
	repeated := func(task *plan.Task) bool { return s.Plan.Task(task.ID) != task }
	order := Order{Links: []OrderLink{}}
	into := map[*plan.Task][]*schedule.Link{}
	for _, link := range links {
		link.From = slices.DeleteFunc(link.From, repeated)
		link.To = slices.DeleteFunc(link.To, repeated)
		if len(link.From) == 0 || len(link.To) == 0 {
			continue
		}
		shown := OrderLink{From: reply.IDs(link.From), To: reply.IDs(link.To), Declared: link.Declared}
		order.Links = append(order.Links, shown)
		for _, task := range link.To {
			into[task] = append(into[task], &link)
		}
	}
	sorted = slices.DeleteFunc(slices.Clone(sorted), repeated)
	order.Waves = allWaves(s, sorted, into)
	order.CriticalPath = criticalPath(sorted, into)
	return order
}

// chains finds, for one task after another, the predecessor with the highest score.
type chains struct {
	into  map[*plan.Task][]*schedule.Link
	score map[*plan.Task]int
	best  map[*schedule.Link]*plan.Task
}

func newChains(into map[*plan.Task][]*schedule.Link) chains {
	return chains{into: into, score: map[*plan.Task]int{}, best: map[*schedule.Link]*plan.Task{}}
}

// before returns the task's highest-scoring predecessor, or nil if none has a score. In a cycle, a predecessor that
// comes later has no score yet.
func (c chains) before(task *plan.Task) *plan.Task {
	var top *plan.Task
	for _, link := range c.into[task] {
		if c.best[link] == nil {
			c.best[link] = slices.MaxFunc(link.From, func(a, b *plan.Task) int { return c.score[a] - c.score[b] })
		}
		if c.score[c.best[link]] > c.score[top] {
			top = c.best[link]
		}
	}
	return top
}

func allWaves(s *store.Snapshot, sorted []*plan.Task, into map[*plan.Task][]*schedule.Link) [][]reply.TaskID {
	c := newChains(into)
	last := 0
	for _, task := range sorted {
		c.score[task] = s.Wave(task.ID)
		if c.score[task] == 0 {
			c.score[task] = c.score[c.before(task)] + 1
		}
		last = max(last, c.score[task])
	}
	waves := make([][]reply.TaskID, last)
	for _, task := range s.Plan.Tasks {
		if n := c.score[task]; n > 0 {
			waves[n-1] = append(waves[n-1], reply.TaskID(task.ID))
		}
	}
	return slices.DeleteFunc(waves, func(wave []reply.TaskID) bool { return wave == nil })
}

func criticalPath(sorted []*plan.Task, into map[*plan.Task][]*schedule.Link) []reply.TaskID {
	c := newChains(into)
	previous := map[*plan.Task]*plan.Task{}
	var end *plan.Task
	for _, task := range sorted {
		if task.Optional {
			continue
		}
		// A task that is done adds nothing to a chain, and passes it on.
		previous[task] = c.before(task)
		c.score[task] = c.score[previous[task]]
		if task.Mark != plan.Done {
			c.score[task]++
		}
		if c.score[task] > c.score[end] {
			end = task
		}
	}
	path := []reply.TaskID{}
	for task := end; task != nil; task = previous[task] {
		if task.Mark != plan.Done {
			path = append(path, reply.TaskID(task.ID))
		}
	}
	slices.Reverse(path)
	return path
}

// WavesResult is the open work in layers. The tasks of one wave can run side by side.
type WavesResult struct {
	reply.Reply
	Waves [][]reply.TaskID `json:"waves"`
	// Diagnostics holds the plan's errors, which make its order unreliable.
	Diagnostics []reply.Diagnostic `json:"diagnostics,omitempty"`
	// Manual holds the open tasks that are a person's, which Waves leaves out.
	Manual []reply.TaskID `json:"manual,omitempty"`
}

// Waves returns the required tasks that are not done, in the order in which they can run.
func Waves(r *repo.Repo) (*WavesResult, error) {
	return lookup.OnPlan(r, func(s *store.Snapshot) (*WavesResult, error) {
		result := &WavesResult{
			Reply: firstCommand(s), Waves: [][]reply.TaskID{}, Diagnostics: s.Diagnostics(policy.PlanErrors(s)),
		}
		for _, wave := range s.Schedule().Waves() {
			for _, task := range wave {
				if task.Manual() {
					result.Manual = append(result.Manual, reply.TaskID(task.ID))
				}
			}
			if forAgents := slices.DeleteFunc(wave, (*plan.Task).Manual); len(forAgents) > 0 {
				result.Waves = append(result.Waves, reply.IDs(forAgents))
			}
		}
		return result, nil
	})
}
