package config

import (
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/agnivade/levenshtein"
)

// unknownKey explains a key that is none of known.
func unknownKey(n node, known []field) error {
	if err := misplacedKey(n); err != nil {
		return err
	}
	name := n.name()
	distance := func(f field) int { return levenshtein.ComputeDistance(strings.ToLower(name), f.name) }
	nearest := slices.MinFunc(known, func(a, b field) int { return distance(a) - distance(b) }).name
	if len(n.key) == 3 && n.key[0] == "plan" && strings.IndexAny(name, "0123456789") == 0 {
		return errorAt(n.line(), "unknown key %s: a plan's name with a dot needs quotes", n.path()).
			WithFix("write [plan.%s]", spelled(n.key[1]+"."+name))
	}
	return errorAt(n.line(), "unknown key %s; the nearest known key is %s", n.path(), nearest).
		WithFix("rename it to %s, or remove it from %s", nearest, FileName)
}

// misplacedKey returns an error if n is a known setting or check in the wrong table, as happens to a line added at the
// end of the file. Otherwise it returns nil.
func misplacedKey(n node) error {
	var settings toml.Key // the table of the settings that n is part of
	if n.key[0] == "plan" {
		settings = slices.Clip(n.key[:2])
	}
	name := n.name()
	nested := len(n.key) > len(settings)+1
	isSetting := nested && hasField(new(Settings).fields(), name)
	var where string
	switch {
	case name == "plans", isSetting && settings == nil:
		where = "above the first [table]"
	case isSetting:
		where = "directly under [" + spelled(settings...) + "]"
	case !nested && hasField(new(Checks).fields(), name):
		where = "under [" + spelled(append(settings, "checks")...) + "]"
	default:
		return nil
	}
	return errorAt(n.line(), "unknown key %s: it belongs %s", n.path(), where).WithFix("move %s %s", name, where)
}

func hasField(fields []field, name string) bool {
	return slices.ContainsFunc(fields, func(f field) bool { return f.name == name })
}
