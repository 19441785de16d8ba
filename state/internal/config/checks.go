package config

import (
	"slices"

	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/internal/flow/evidence"
)

// read reads [checks], in which any key that is not notch's is a check of the project's own.
func (c *Checks) read(table node) error {
	children, err := table.children()
	if err != nil {
		return err
	}
	known := c.fields()
	fields := slices.Clone(known)
	for _, child := range children {
		if !hasField(known, child.name()) {
			fields = append(fields, field{child.name(), func(n node) error { return c.readOwn(n, known) }})
		}
	}
	return table.readTable(fields...)
}

func (c *Checks) readOwn(n node, known []field) error {
	if err := misplacedKey(n); err != nil {
		return err
	}
	if slices.ContainsFunc(known, func(f field) bool { return prose.IsTypoOf(n.name(), f.name) }) {
		return unknownKey(n, known)
	}
	name := evidence.CheckName(n.name())
	if !name.IsOwn() {
		return n.errorf("cannot be the name of a check: it is notch's own, or not plain enough").
			WithFix("rename it in %s, with up to 64 letters, digits, - and _, as in typecheck", FileName)
	}
	text, err := command(n)
	if err != nil {
		return err
	}
	c.Set(name, text)
	return nil
}

// Set gives a check its command. Any name that is not notch's is a check of the project's own.
func (c *Checks) Set(name evidence.CheckName, command string) {
	for _, slot := range c.slots() {
		if slot.key == string(name) {
			*slot.command = command
			return
		}
	}
	if c.Own == nil {
		c.Own = map[evidence.CheckName]string{}
	}
	c.Own[name] = command
}
