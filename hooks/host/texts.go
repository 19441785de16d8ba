package host

import (
	"embed"
	"path"
	"strings"
)

//go:embed files
var files embed.FS

// embedded returns a file that is built into the program.
func embedded(name string) string {
	data, err := files.ReadFile("files/" + name)
	if err != nil {
		panic(err)
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

// definition is a file that is all notch's.
type definition struct{ name, text string }

// definitions returns the host's skill, its subagents and its plugin.
func (h host) definitions() []definition {
	definitions := []definition{{h.skill, embedded("skill.md")}}
	for _, role := range []string{"worker", "reviewer"} {
		description, prompt, _ := strings.Cut(embedded(role+".md"), "\n\n")
		form := strings.NewReplacer(
			"{name}", "notch-"+role, "{description}", description, "{prompt}", strings.TrimSpace(prompt))
		name := path.Join(h.agents, "notch-"+role+path.Ext(h.agentTemplate))
		definitions = append(definitions, definition{name, form.Replace(embedded(h.agentTemplate))})
	}
	if h.plugin != "" {
		definitions = append(definitions, definition{h.plugin, embedded("opencode-plugin.js")})
	}
	return definitions
}
