package host

import (
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/notch/notch/hooks/host/internal/jsonedit"
	"github.com/notch/notch/internal/shell"
)

const hookTimeout = 10 * time.Second

// hookGroup is one entry of an event in a host's settings.
type hookGroup struct {
	Matcher string    `json:"matcher,omitempty"`
	Hooks   []handler `json:"hooks"`
}

type handler struct {
	Type    string `json:"type"`
	Command string `json:"command"`
	Timeout int    `json:"timeout"`
}

// call returns the command that the host runs. It has no path in it, so that the settings can be committed.
func (h host) call() string { return "notch hooks agent " + string(h.name) }

// group returns the settings entry for an event. Its command ends in the host's fallback, since a missing or older
// notch would otherwise block every tool call.
func (h host) group(event eventName) hookGroup {
	ours := handler{Type: "command", Command: h.call() + " || " + h.fallback, Timeout: int(hookTimeout / h.unit)}
	group := hookGroup{Hooks: []handler{ours}}
	if event == h.beforeTool {
		group.Matcher = h.tools
	}
	return group
}

// Guard returns the configuration that makes a host call notch before each tool, for a session that may lack the files
// of Setup: settings as JSON or, for OpenCode, a plugin's source. It is "" for an unknown host.
func Guard(name Name) string {
	h, err := named(name)
	switch {
	case err != nil:
		return ""
	case h.plugin != "":
		return embedded("opencode-plugin.js")
	}
	group, _ := json.Marshal(h.group(h.beforeTool)) // it holds only texts and a number
	return fmt.Sprintf(`{"hooks":{%q:[%s]}}`, h.beforeTool, group)
}

func (h host) events() []eventName { return []eventName{h.start, h.beforeTool, h.stop} }

// readJSON fails for a text that the host could not read either. An empty one is an empty object.
func readJSON(text string, comments bool) (*jsonedit.Document, error) {
	if strings.TrimSpace(text) == "" {
		text = "{}\n"
	}
	settings, err := jsonedit.Parse(text, comments)
	if err == nil && settings.Kind("") != jsonedit.Object {
		return nil, errors.New("the file must be an object")
	}
	return settings, err
}

// handlers returns pointers to the event's handlers that call notch, however a person has changed them since.
func (h host) handlers(settings *jsonedit.Document, event eventName) []string {
	var ours []string
	for _, group := range settings.Items("/hooks/" + string(event)) {
		for _, handler := range settings.Items(group + "/hooks") {
			unquoted := strings.NewReplacer(`"`, "", "'", "").Replace(settings.Text(handler + "/command"))
			if strings.Contains(unquoted, h.call()) {
				ours = append(ours, handler)
			}
		}
	}
	return ours
}

func (h host) addHooks(settings *jsonedit.Document) error {
	for _, event := range h.events() {
		if len(h.handlers(settings, event)) > 0 {
			continue
		}
		group, err := json.Marshal(h.group(event))
		if err != nil {
			return err
		}
		list := "/hooks/" + string(event)
		if err := ensure(settings, list, jsonedit.Array); err != nil {
			return err
		}
		if err := settings.Append(list, "", group); err != nil {
			return err
		}
	}
	return nil
}

// removeHooks takes out notch's handlers and whatever that leaves empty.
// It keeps, and returns, those that also do something else.
func (h host) removeHooks(settings *jsonedit.Document) (kept []string, err error) {
	for _, event := range h.events() {
		if err := requireKind(settings, "/hooks/"+string(event), jsonedit.Array); err != nil {
			return nil, err
		}
		for _, target := range slices.Backward(h.handlers(settings, event)) {
			if command := settings.Text(target + "/command"); !onlyCallsNotch(command) {
				kept = append(kept, command)
				continue
			}
			if list := jsonedit.Parent(target); len(settings.Items(list)) == 1 {
				target = jsonedit.Parent(list)
			}
			if err := prune(settings, target); err != nil {
				return nil, err
			}
		}
	}
	return kept, nil
}

func onlyCallsNotch(line string) bool {
	commands, err := shell.Parse(line)
	return err == nil && !slices.ContainsFunc(commands, func(c shell.Command) bool {
		return len(c.Words) == 0 || !slices.Contains([]string{"notch", "exit", "true"}, path.Base(c.Words[0]))
	})
}
