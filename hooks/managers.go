package hooks

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/notch/notch/internal/limit"
)

// sharedCommand is the hook's command for a file that is committed. It passes where notch is not installed.
func (n Name) sharedCommand(arguments string) string {
	return "if command -v notch >/dev/null; then " + n.command() + arguments + "; fi"
}

// lefthookConfig returns the file of lefthook's that runs the hook, or else its main one.
func (l *layout) lefthookConfig(name Name) string {
	var files []string
	for _, pattern := range []string{
		"lefthook.*", ".lefthook.*", ".config/lefthook.*",
		"lefthook-local.*", ".lefthook-local.*", ".config/lefthook-local.*",
	} {
		matches, _ := fs.Glob(os.DirFS(l.root), pattern)
		for _, match := range matches {
			if slices.Contains([]string{".yml", ".yaml", ".toml", ".json", ".jsonc"}, filepath.Ext(match)) {
				files = append(files, filepath.Join(l.root, match))
			}
		}
	}
	i := slices.IndexFunc(files, func(file string) bool {
		text, _ := limit.ReadFile(file)
		return calls(string(text), name)
	})
	if len(files) == 0 {
		return filepath.Join(l.root, "lefthook.yml")
	}
	return files[max(i, 0)]
}

// lefthookLines returns the settings that run the hook, in the language of lefthook's file.
func lefthookLines(file string, name Name) []string {
	run := name.sharedCommand("")
	readsInput := name == ReferenceTransaction
	if readsInput {
		run = name.sharedCommand(" {1}")
	}
	var lines []string
	switch filepath.Ext(file) {
	case ".toml":
		lines = []string{fmt.Sprintf("[%s.commands.notch]", name), fmt.Sprintf("run = %q", run)}
		if readsInput {
			lines = append(lines, "use_stdin = true")
		}
	case ".json", ".jsonc":
		const line = `%q: { "commands": { "notch": { "run": %q, "use_stdin": %t } } }`
		lines = []string{fmt.Sprintf(line, name, run, readsInput)}
	default:
		lines = []string{string(name) + ":", "  commands:", "    notch:", "      run: " + run}
		if readsInput {
			lines = append(lines, "      use_stdin: true")
		}
	}
	return lines
}

// preCommitConfig is what notch reads of .pre-commit-config.yaml.
type preCommitConfig struct {
	DefaultStages []string `yaml:"default_stages"`
	Repos         []struct {
		Hooks []struct {
			ID, Entry string
			Args      []string
			Stages    []string
		}
	}
}

// runsNotch reports whether pre-commit's configuration runs notch at the stage of this hook.
func runsNotch(file string, name Name) bool {
	var config preCommitConfig
	text, _ := limit.ReadFile(file)
	_ = yaml.Unmarshal(text, &config) // what cannot be read runs nothing
	for _, repo := range config.Repos {
		for _, hook := range repo.Hooks {
			command := strings.Join(append([]string{hook.Entry}, hook.Args...), " ")
			stages := hook.Stages
			// These are the IDs, the command and the stages of .pre-commit-hooks.yaml.
			if hook.Entry == "" && (hook.ID == "notch" || hook.ID == "notch-system") {
				command = PreCommit.command()
				if stages == nil {
					stages = []string{string(PreCommit), string(PreMergeCommit)}
				}
			}
			if len(stages) == 0 {
				stages = config.DefaultStages
			}
			judges := calls(command, name) || name == PreMergeCommit && calls(command, PreCommit)
			// Before version 3.2, the stages had no "pre-" in their names.
			isStage := func(stage string) bool { return stage == string(name) || "pre-"+stage == string(name) }
			if judges && (len(stages) == 0 || slices.ContainsFunc(stages, isStage)) {
				return true
			}
		}
	}
	return false
}
