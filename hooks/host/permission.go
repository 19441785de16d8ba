package host

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/notch/notch/hooks/host/internal/jsonedit"
)

// permission is how a host is told to run notch's own commands with no prompt.
type permission struct {
	file string
	// template names the file under files/ to copy, if notch owns the whole of file.
	template string
	// Otherwise the rules go into the JSON at pointer: as items of a list or, if keyed, as keys whose value is "allow".
	pointer  string
	rules    []string
	keyed    bool
	comments bool
}

// setPermission grants the permission, or takes it back.
func (d *draft) setPermission(p permission, granted bool) error {
	switch {
	case p.template == "" && granted:
		return d.editJSON(p.file, p.comments, p.add)
	case p.template == "":
		return d.editJSON(p.file, p.comments, p.remove)
	case granted:
		return d.setFile(p.file, withDigest(p.file, embedded(p.template)))
	}
	return d.setFile(p.file, "")
}

// isGranted reports whether the file has the permission, even if it cannot be parsed.
func (d *draft) isGranted(p permission) bool {
	f, err := d.open(p.file)
	return err == nil && f.text != "" && (p.template != "" || strings.Contains(f.text, `"`+p.rules[0]+`"`))
}

// find returns a pointer to the rule, or "".
func (p permission) find(settings *jsonedit.Document, rule string) string {
	items := settings.Items(p.pointer)
	i := slices.IndexFunc(items, func(item string) bool {
		if p.keyed {
			return path.Base(item) == rule
		}
		return settings.Text(item) == rule
	})
	if i < 0 {
		return ""
	}
	return items[i]
}

func (p permission) add(settings *jsonedit.Document) error {
	kind := jsonedit.Array
	if p.keyed {
		kind = jsonedit.Object
	}
	if err := ensure(settings, p.pointer, kind); err != nil {
		return err
	}
	for _, rule := range p.rules {
		if p.find(settings, rule) != "" {
			continue
		}
		key, text := "", rule
		if p.keyed {
			key, text = rule, "allow"
		}
		value, err := json.Marshal(text)
		if err != nil {
			return err
		}
		if err := settings.Append(p.pointer, key, value); err != nil {
			return err
		}
	}
	return nil
}

// remove deletes the rules, but only if the first is there. That one names notch; without it, the others are the user's
// own.
func (p permission) remove(settings *jsonedit.Document) error {
	if p.find(settings, p.rules[0]) == "" {
		return nil
	}
	for _, rule := range p.rules {
		target := p.find(settings, rule)
		if p.keyed && settings.Text(target) != "allow" {
			continue
		}
		if err := prune(settings, target); err != nil {
			return err
		}
	}
	return nil
}

// requireKind refuses anything at the pointer but that kind of value, and anything above it but objects.
func requireKind(settings *jsonedit.Document, pointer string, kind jsonedit.Kind) error {
	switch settings.Kind(pointer) {
	case kind:
		return nil
	case jsonedit.Missing:
		return requireKind(settings, jsonedit.Parent(pointer), jsonedit.Object)
	}
	what := map[jsonedit.Kind]string{jsonedit.Object: "an object", jsonedit.Array: "a list"}[kind]
	return fmt.Errorf("%s must be %s", strings.ReplaceAll(strings.TrimPrefix(pointer, "/"), "/", "."), what)
}

// ensure makes an empty list or object at the pointer, with the objects above it, unless one is there.
func ensure(settings *jsonedit.Document, pointer string, kind jsonedit.Kind) error {
	if err := requireKind(settings, pointer, kind); err != nil || settings.Kind(pointer) == kind {
		return err
	}
	parent := jsonedit.Parent(pointer)
	if err := ensure(settings, parent, jsonedit.Object); err != nil {
		return err
	}
	empty := map[jsonedit.Kind]string{jsonedit.Object: "{}", jsonedit.Array: "[]"}[kind]
	return settings.Append(parent, path.Base(pointer), []byte(empty))
}

// prune deletes a value, and whatever that leaves empty.
func prune(settings *jsonedit.Document, target string) error {
	for ; target != ""; target = jsonedit.Parent(target) {
		if err := settings.Delete(target); err != nil {
			return err
		}
		if !settings.Bare(jsonedit.Parent(target)) {
			break
		}
	}
	return nil
}
