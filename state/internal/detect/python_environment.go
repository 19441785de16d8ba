package detect

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/notch/notch/internal/sets"
	"github.com/notch/notch/internal/shell"
)

// requirement is an entry of a list of dependencies: a package, or another group to include.
type requirement struct{ name, group string }

var packageName = regexp.MustCompile(`^\s*[\w.-]*`)

func (r *requirement) UnmarshalTOML(value any) error {
	switch value := value.(type) {
	case string:
		r.name = strings.ToLower(strings.TrimSpace(packageName.FindString(value)))
	case map[string]any:
		r.group, _ = value["include-group"].(string)
	}
	return nil
}

// requirements holds lists of dependencies by the name of their group or extra.
type requirements map[string][]requirement

// pyproject is what detection needs of pyproject.toml.
type pyproject struct {
	Project struct {
		Dependencies []requirement
		Extras       requirements `toml:"optional-dependencies"`
	}
	Groups requirements `toml:"dependency-groups"`
	Tool   struct {
		UV *struct {
			Dev       []requirement `toml:"dev-dependencies"`
			Workspace *struct{ Members []string }
		}
		Poetry struct {
			Group map[string]struct {
				Optional     bool
				Dependencies map[string]toml.Primitive
			}
		}
		Mypy map[string]toml.Primitive
	}
}

func readPyproject(f folder) (p pyproject) {
	_, _ = toml.Decode(f.read("pyproject.toml"), &p) // what cannot be read declares nothing
	return p
}

func (p pyproject) namesMypyTargets() bool {
	return slices.ContainsFunc([]string{"files", "packages", "modules"}, func(key string) bool {
		_, found := p.Tool.Mypy[key]
		return found
	})
}

// declares reports whether some list of dependencies brings the tool.
func (p pyproject) declares(tool string) bool {
	return p.installsByDefault(tool) || p.Groups.bringing(tool) != "" || p.Project.Extras.bringing(tool) != ""
}

// installsByDefault reports whether a plain `uv sync` brings the tool.
func (p pyproject) installsByDefault(tool string) bool {
	lists := requirements{"": p.Project.Dependencies}
	if p.Tool.UV != nil {
		lists[""] = slices.Concat(lists[""], p.Tool.UV.Dev)
	}
	return lists.brings("", tool, 0) || p.Groups.brings("dev", tool, 0)
}

// brings reports whether a list has the tool, or a plugin that needs it.
func (r requirements) brings(list, tool string, depth int) bool {
	const deepestInclude = 4 // groups may include each other in a circle
	return slices.ContainsFunc(r[list], func(entry requirement) bool {
		return entry.name == tool || tool == "pytest" && strings.HasPrefix(entry.name, "pytest-") ||
			entry.group != "" && depth < deepestInclude && r.brings(entry.group, tool, depth+1)
	})
}

// bringing returns the list that brings the tool, one named for testing before the others, or "".
func (r requirements) bringing(tool string) string {
	for _, list := range append([]string{"test", "tests", "testing", "dev"}, slices.Sorted(maps.Keys(r))...) {
		if r.brings(list, tool, 0) {
			return list
		}
	}
	return ""
}

// environment is how a project installs its dependencies, and runs a program among them.
type environment struct {
	setup, sign string
	// prefix comes before a program. It is empty for a project that uses what is on PATH.
	prefix string
	// undeclared holds the tools that uv must add for one run.
	undeclared []string
	// members holds the patterns of a uv workspace.
	members []string
}

// pythonEnvironment returns an environment that has the tools in it.
func pythonEnvironment(f folder, tools []string) environment {
	manifest := readPyproject(f)
	switch {
	case f.has("uv.lock"):
		return uvEnvironment(manifest, tools, "uv.lock")
	case f.has("poetry.lock"):
		setup := "poetry install --no-interaction" + poetryFlags(manifest, tools)
		return environment{setup: setup, sign: "poetry.lock", prefix: "poetry run "}
	case f.has("pdm.lock"):
		return environment{setup: "pdm sync", sign: "pdm.lock", prefix: "pdm run "}
	case manifest.Tool.UV != nil:
		return uvEnvironment(manifest, tools, "[tool.uv] in pyproject.toml")
	}
	return environment{}
}

func uvEnvironment(manifest pyproject, tools []string, sign string) environment {
	env := environment{sign: sign}
	var flags []string
	if uv := manifest.Tool.UV; uv != nil && uv.Workspace != nil {
		env.members = uv.Workspace.Members
		flags = append(flags, " --all-packages")
	}
	for _, tool := range tools {
		group := manifest.Groups.bringing(tool)
		extra := manifest.Project.Extras.bringing(tool)
		switch {
		case manifest.installsByDefault(tool):
		case group != "":
			flags = sets.Union(flags, []string{" --group " + shell.Quote(group)})
		case extra != "":
			flags = sets.Union(flags, []string{" --extra " + shell.Quote(extra)})
		default:
			env.undeclared = append(env.undeclared, tool)
		}
	}
	// What the tests import may stand apart from their runner.
	for _, name := range []string{"test", "tests", "testing"} {
		if len(manifest.Groups[name]) > 0 {
			flags = sets.Union(flags, []string{" --group " + name})
		} else if len(manifest.Project.Extras[name]) > 0 {
			flags = sets.Union(flags, []string{" --extra " + name})
		}
	}
	env.setup = "uv sync" + strings.Join(flags, "")
	env.prefix = "uv run" + strings.Join(flags, "") + " "
	return env
}

// poetryFlags asks for the optional groups and the extras that bring the tools.
func poetryFlags(manifest pyproject, tools []string) string {
	var flags []string
	groups := manifest.Tool.Poetry.Group
	for _, tool := range tools {
		for _, name := range slices.Sorted(maps.Keys(groups)) {
			if _, has := groups[name].Dependencies[tool]; has && groups[name].Optional {
				flags = sets.Union(flags, []string{" --with " + shell.Quote(name)})
			}
		}
		if extra := manifest.Project.Extras.bringing(tool); extra != "" {
			flags = sets.Union(flags, []string{" --extras " + shell.Quote(extra)})
		}
	}
	return strings.Join(flags, "")
}

// run returns what comes before the tool in a command.
func (e environment) run(tool string) string {
	if slices.Contains(e.undeclared, tool) {
		return e.prefix + "--with " + tool + " "
	}
	return e.prefix
}

// python returns a command that gives the interpreter these arguments.
func (e environment) python(f folder, arguments string) string {
	// Bytecode left in the tree would make the evidence stale as it is gathered.
	const noBytecode = "PYTHONDONTWRITEBYTECODE=1 "
	switch {
	case e.prefix != "":
		return noBytecode + e.run("pytest") + "python " + arguments
	case f.first("src/*.py", "src/*/*.py") != "":
		// Otherwise a worktree's tests would import the copy installed from the main checkout.
		return noBytecode + "PYTHONPATH=src python3 " + arguments
	}
	return noBytecode + "python3 " + arguments
}

// collects reports whether pytest, run in the folder, also runs the tests of a project in a subfolder.
func (e environment) collects(f folder, subfolder string) bool {
	top, _, _ := strings.Cut(subfolder, "/")
	settings := f.mentioning("testpaths", "pyproject.toml", "pytest.ini", "setup.cfg", "tox.ini")
	if settings != "" {
		return f.hasLine(settings, func(line string) bool {
			return strings.HasPrefix(line, "testpaths") && strings.Contains(line, top)
		})
	}
	return isMember(e.members, subfolder) || !f.has(subfolder+"/uv.lock", subfolder+"/poetry.lock")
}
