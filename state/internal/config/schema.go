package config

import (
	"math"
	"slices"
	"strings"
)

// fields lists the keys of the top level that [plan."<name>"] has too.
func (s *Settings) fields() []field {
	return []field{
		bind("workflow", &s.Workflow, text),
		bind("worktrees", &s.Worktrees, boolean),
		bind("marks", &s.Marks, boolean),
		bind("land", &s.Land, landing),
		bind("worktree_dir", &s.WorktreeDir, worktreeDir),
		bind("copy", &s.Copy, listOf(pattern)),
		bind("documents", &s.Documents, listOf(document)),
		bind("max_in_flight", &s.MaxInFlight, between(0, math.MaxInt32)),
		bind("test_files", &s.TestFiles, listOf(testPattern)),
		bind("require", &s.RequireWitness, either("checked", "proven")),
		bind("overrides", &s.PersonOverrides, either("agent", "person")),
		bind("home_commits", &s.HomeCommits, switchedOn),
		bind("briefs", &s.Briefs, folderInside),
		bind("remote", &s.Remote, remoteName),
		bind("claim_prefix", &s.ClaimPrefix, refPrefix),
		{"checks", s.Checks.read},
		table("commit", s.Commit.fields),
		table("smoke", s.Smoke.fields),
		table("models", s.Models.fields),
		openTable("limits", &s.Limits, between(0, math.MaxInt32)),
		s.agentsField(),
		bind("notify", &s.Notify, command),
		table("pr", func() []field { return []field{bind("command", &s.PRCommand, command)} }),
	}
}

// maxParallel leaves each running check some ports of its own.
const maxParallel = 256

func (c *Checks) fields() []field {
	var fields []field
	for _, slot := range c.slots() {
		fields = append(fields, bind(slot.key, slot.command, command))
	}
	return append(fields,
		bind("timeout", &c.Timeout, duration),
		bind("parallel", &c.Parallel, between(1, maxParallel)),
		bind("report", &c.Report, pattern),
		bind("in_place", &c.InPlace, switchedOn),
	)
}

func (c *Commit) fields() []field {
	return []field{bind("task", &c.Task, template)}
}

func (s *Smoke) fields() []field {
	return []field{
		bind("start", &s.Start, command),
		bind("port", &s.Port, between(1, math.MaxUint16)),
		bind("timeout", &s.Timeout, duration),
		bind("probes", &s.Probes, listOf(probe)),
	}
}

func probe(n node) (Probe, error) {
	p := Probe{Status: []int{200, 404}}
	err := n.readTable(bind("path", &p.Path, text), bind("status", &p.Status, listOf(between(100, 599))))
	if err == nil && !strings.HasPrefix(p.Path, "/") {
		err = n.errorf("needs a path that starts with / in each probe").
			WithFix(`write a probe as { path = "/users", status = [401] }`)
	}
	return p, err
}

// table returns a field for a table with fixed keys.
func table(name string, fields func() []field) field {
	return field{name, func(n node) error { return n.readTable(fields()...) }}
}

// openTable returns a field for a table with any keys, which are added to target.
func openTable[T any](name string, target *map[string]T, decode func(node) (T, error)) field {
	return field{name, func(n node) error {
		children, err := n.children()
		if err != nil {
			return err
		}
		if *target == nil {
			*target = make(map[string]T, len(children))
		}
		for _, child := range children {
			// Any name is taken here, so a stray setting would be ignored in silence.
			if slices.Contains([]string{"workflow", "worktree_dir", "max_in_flight", "briefs"}, child.name()) {
				return misplacedKey(child)
			}
			(*target)[child.name()], err = decode(child)
			if err != nil {
				return err
			}
		}
		return nil
	}}
}
