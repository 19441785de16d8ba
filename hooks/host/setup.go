package host

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"github.com/notch/notch/hooks/host/internal/jsonedit"
)

const agentsFile = "AGENTS.md"

// Changes is what Setup or Remove did. Files are slash paths of the checkout.
type Changes struct {
	Host    Name     `json:"host"`
	Wrote   []string `json:"wrote"`
	Deleted []string `json:"deleted"`
	// Advice says what was left alone, and what a person has yet to do.
	Advice []string `json:"-"`
}

// Setup sets the host up in the checkout that holds dir. It keeps whatever is the user's, their edits
// of its own texts included. If a file cannot be understood, none is changed. An error is a *state.Error.
func Setup(dir string, name Name) (*Changes, error) { return SetupWith(dir, name, Options{}) }

// Options say more of how a host is set up.
type Options struct {
	// Allow lets the host run notch's own commands with no prompt. Without it, the advice offers that.
	Allow bool
	// WorktreeDir is the slash path at which tasks' worktrees lie, if that is not the usual one.
	WorktreeDir string
}

// SetupWith is Setup with options.
func SetupWith(dir string, name Name, options Options) (*Changes, error) {
	return change(dir, name, func(d *draft, h host) error { return d.add(h, options) })
}

// Remove takes out what Setup added, but for what has been edited since and what another host still needs.
func Remove(dir string, name Name) (*Changes, error) { return change(dir, name, (*draft).remove) }

func change(dir string, name Name, edit func(*draft, host) error) (*Changes, error) {
	h, err := named(name)
	if err != nil {
		return nil, err
	}
	d, err := newDraft(dir, h)
	if err != nil {
		return nil, err
	}
	if err := edit(d, h); err != nil {
		return nil, err
	}
	return d.save()
}

func (d *draft) add(h host, options Options) error {
	if err := d.setSection(agentsFile, embedded("section.md")); err != nil {
		return err
	}
	if err := d.addImport(h); err != nil {
		return err
	}
	for _, definition := range h.definitions() {
		if err := d.setFile(definition.name, withDigest(definition.name, definition.text)); err != nil {
			return err
		}
	}
	if _, err := os.Stat(d.path("AGENTS.override.md")); err == nil && h.memory == "" {
		d.advise("%s reads AGENTS.override.md in place of %s. Copy notch's section there.", h.name, agentsFile)
	}
	if h.advice != "" {
		d.advise("%s", h.advice)
	}
	if h.ignoreFile != "" {
		if err := d.unignore(h.ignoreFile, cmp.Or(options.WorktreeDir, ".worktrees")); err != nil {
			return err
		}
	}
	if err := d.addHooks(h); err != nil {
		return err
	}
	return d.offerPermission(h, options.Allow)
}

// offerPermission grants the permission if the user asked for it, and otherwise only says how to.
func (d *draft) offerPermission(h host, asked bool) error {
	const meaning = "run notch's commands, and through them your checks, with no prompt"
	if asked {
		d.advise("By %s, an agent may %s.", h.permission.file, meaning)
		return d.setPermission(h.permission, true)
	}
	if !d.isGranted(h.permission) {
		d.advise("To let an agent %s: notch setup %s --allow", meaning, h.name)
	}
	return nil
}

func (d *draft) addHooks(h host) error {
	if h.settings == "" {
		return nil
	}
	return d.editJSON(h.settings, h.comments, func(settings *jsonedit.Document) error {
		if h.off != "" && settings.Text(h.off) == h.offValue {
			key := strings.ReplaceAll(h.off[1:], "/", ".")
			d.advise("No hook runs while %s sets %s to %s.", h.settings, key, h.offValue)
		}
		return h.addHooks(settings)
	})
}

// addImport makes the host read AGENTS.md, unless a link or a line of the user's already does.
func (d *draft) addImport(h host) error {
	if h.memory == "" || d.isAgentsFile(h.memory) {
		return nil
	}
	memory, err := d.open(h.memory)
	isImport := func(word string) bool { return word == "@"+agentsFile || word == "@./"+agentsFile }
	if err != nil || slices.ContainsFunc(strings.Fields(memory.text), isImport) {
		return err
	}
	return d.setSection(h.memory, h.imports+"\n")
}

func (d *draft) isAgentsFile(name string) bool {
	return realPath(d.path(name)) == realPath(d.path(agentsFile))
}

func (d *draft) remove(h host) error {
	others := slices.DeleteFunc(hosts(), func(other host) bool { return other.name == h.name || !d.isSetUp(other) })
	sections := []string{h.memory, agentsFile}
	if len(others) > 0 {
		sections = sections[:1]
		d.advise("The section in %s stays, for %s.", agentsFile, others[0].name)
	}
	for _, name := range sections {
		if name == "" || name != agentsFile && d.isAgentsFile(name) {
			continue
		}
		if err := d.setSection(name, ""); err != nil {
			return err
		}
	}
	for _, definition := range h.definitions() {
		if slices.ContainsFunc(others, func(other host) bool { return other.skill == definition.name }) {
			continue
		}
		if err := d.setFile(definition.name, ""); err != nil {
			return err
		}
	}
	if h.ignoreFile != "" {
		f, err := d.open(h.ignoreFile)
		if err != nil {
			return err
		}
		f.text = withoutUnignore(f.text)
	}
	if err := d.setPermission(h.permission, false); err != nil {
		return err
	}
	return d.removeHooks(h)
}

func (d *draft) removeHooks(h host) error {
	if h.settings == "" {
		return nil
	}
	return d.editJSON(h.settings, h.comments, func(settings *jsonedit.Document) error {
		kept, err := h.removeHooks(settings)
		for _, command := range kept {
			d.advise("Kept a hook in %s that does more than call notch: %s", h.settings, command)
		}
		return err
	})
}

// isSetUp reports whether the settings or the plugin call notch, even if they cannot be parsed.
func (d *draft) isSetUp(h host) bool {
	f, err := d.open(cmp.Or(h.settings, h.plugin))
	return err == nil && strings.Contains(f.text, h.call())
}

// setSection puts the body between the marks of a Markdown file. An empty one takes them out.
func (d *draft) setSection(name, body string) error {
	f, err := d.open(name)
	if err != nil {
		return err
	}
	switch s, err := findSection(f.text); {
	case err != nil:
		return f.unusable(err)
	case s.edited:
		d.advise("Kept notch's section in %s, since it has been edited. Delete it to let setup manage it again.",
			f.name)
	case body == "":
		f.text = s.without()
	default:
		f.text = s.with(body)
	}
	return nil
}

// setFile writes a file that is all notch's. An empty text deletes it.
func (d *draft) setFile(name, text string) error {
	f, err := d.open(name)
	switch {
	case err != nil:
		return err
	case f.text != "" && !isUnedited(name, f.text):
		d.advise("Kept %s, since it is yours or has been edited. Delete it to let setup manage it again.", f.name)
	case digest(f.text) != digest(text):
		f.text = text
	}
	return nil
}

func (d *draft) editJSON(name string, comments bool, edit func(*jsonedit.Document) error) error {
	f, err := d.open(name)
	if err != nil {
		return err
	}
	settings, err := readJSON(f.text, comments)
	if err != nil {
		return f.unusable(err)
	}
	before := settings.String()
	if err := edit(settings); err != nil {
		return f.unusable(err)
	}
	if after := settings.String(); after != before {
		f.text = after
		if strings.Join(strings.Fields(after), "") == "{}" {
			f.text = ""
		}
	}
	return nil
}
