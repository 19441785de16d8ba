package host

import (
	"encoding/json"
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

// call names no path, so that the settings can be committed.
func (h host) call() string { return "notch hooks agent " + string(h.name) }

// group ends its command in exit 1, which every host takes as a warning. Any other failure,
// such as that of a notch that is missing or older, would block every tool call.
func (h host) group(event eventName) hookGroup {
	ours := handler{Type: "command", Command: h.call() + " || exit 1", Timeout: int(hookTimeout / h.unit)}
	group := hookGroup{Hooks: []handler{ours}}
	if event == h.beforeTool {
		group.Matcher = h.tools
	}
	return group
}

func (h host) events() []eventName { return []eventName{h.start, h.beforeTool, h.stop} }

// readSettings fails for a text that the host could not read either. An empty one is an empty object.
func (h host) readSettings(text string) (*jsonedit.Document, error) {
	if strings.TrimSpace(text) == "" {
		text = "{}\n"
	}
	settings, err := jsonedit.Parse(text, h.comments)
	if err != nil {
		return nil, err
	}
	kind := settings.Kind("/hooks")
	if settings.Kind("") != jsonedit.Object || kind != jsonedit.Object && kind != jsonedit.Missing {
		return nil, fmt.Errorf("the file and its %q must each be an object", "hooks")
	}
	for _, event := range h.events() {
		if kind := settings.Kind("/hooks/" + string(event)); kind != jsonedit.Array && kind != jsonedit.Missing {
			return nil, fmt.Errorf("hooks.%s must be a list", event)
		}
	}
	return settings, nil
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
		list := "/hooks/" + string(event)
		if err == nil && settings.Kind("/hooks") == jsonedit.Missing {
			err = settings.Append("", "hooks", []byte("{}"))
		}
		if err == nil && settings.Kind(list) == jsonedit.Missing {
			err = settings.Append("/hooks", string(event), []byte("[]"))
		}
		if err == nil {
			err = settings.Append(list, "", group)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// removeHooks takes out notch's handlers and whatever that leaves empty.
// It keeps, and returns, those that also do something else.
func (h host) removeHooks(settings *jsonedit.Document) (kept []string, err error) {
	for _, event := range h.events() {
		for _, target := range slices.Backward(h.handlers(settings, event)) {
			if command := settings.Text(target + "/command"); !onlyCallsNotch(command) {
				kept = append(kept, command)
				continue
			}
			if list := jsonedit.Parent(target); len(settings.Items(list)) == 1 {
				target = jsonedit.Parent(list)
			}
			for ; target != ""; target = jsonedit.Parent(target) {
				if err := settings.Delete(target); err != nil {
					return nil, err
				}
				if !settings.Bare(jsonedit.Parent(target)) {
					break
				}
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
