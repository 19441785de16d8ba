package detect

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/flow/evidence"
)

func rustProject(f folder) *project {
	const manifest = "Cargo.toml"
	if !f.has(manifest) {
		return nil
	}
	opens := func(headers ...string) bool {
		return f.hasLine(manifest, func(line string) bool {
			return slices.ContainsFunc(headers, func(header string) bool { return strings.HasPrefix(line, header) })
		})
	}
	p := &project{kind: "Rust"}
	scope := ""
	if opens("[workspace") {
		scope = " --workspace"
		p.builds = workspaceCrates(f)
	}
	p.add(evidence.CheckTest, "cargo test"+scope, manifest)
	if !f.has("Cargo.lock") {
		// cargo always writes a lock file, and only what setup makes is left out of a task's work.
		p.add(evidence.CheckSetup, "cargo fetch", "there is no Cargo.lock")
	}
	p.addClippy(f, scope)
	if len(f.glob("tests/integration*.rs", "tests/integration*/**/*.rs")) > 0 {
		p.add(evidence.CheckIntegration, "cargo test --tests"+scope, suiteSign(evidence.CheckIntegration))
	}
	if len(f.glob("tests/e2e/**/*.rs")) > 0 {
		p.add(evidence.CheckE2E, "cargo test --tests"+scope, "tests/e2e")
	}
	if opens("[package.metadata.leptos]", "[[workspace.metadata.leptos]]") {
		p.add(evidence.CheckBuild, "cargo leptos build", manifest) // its server needs features that `cargo run` lacks
		return p
	}
	p.add(evidence.CheckBuild, "cargo build"+scope, manifest)
	if f.has("src/main.rs") || !f.has("src/lib.rs") {
		p.smoke = rustServer(f)
	}
	return p
}

// workspaceCrates returns a function that reports whether a folder's crate is a member of the workspace. Any crate
// below a workspace must be one, unless it is excluded or is a workspace itself.
func workspaceCrates(f folder) func(dir string) bool {
	var manifest struct{ Workspace struct{ Exclude []string } }
	_, _ = toml.Decode(f.read("Cargo.toml"), &manifest) // what cannot be read excludes nothing
	return func(dir string) bool {
		holds := func(excluded string) bool { return strings.HasPrefix(dir+"/", path.Clean(excluded)+"/") }
		return !slices.ContainsFunc(manifest.Workspace.Exclude, holds) &&
			!strings.Contains(f.read(dir+"/Cargo.toml"), "[workspace]")
	}
}

var clippyAttribute = regexp.MustCompile(`#!\[(deny|warn|forbid)\(\s*clippy::`)

// addClippy makes warnings fail only where the project's own automation does.
func (p *project) addClippy(f folder, scope string) {
	sign := cmp.Or(f.first("{,.}clippy.toml"),
		f.mentioning("clippy", "Cargo.toml", "rust-toolchain.toml"),
		f.root().mentioning("clippy", toolConfigPatterns()...))
	if sign == "" && clippyAttribute.MatchString(f.read("src/lib.rs")+f.read("src/main.rs")) {
		sign = "the crate's attributes"
	}
	if sign == "" {
		return
	}
	command := "cargo clippy --all-targets" + scope
	passes := func(flag string) bool { return f.root().mentioning(flag, toolConfigPatterns()...) != "" }
	if passes("-D warnings") || passes("-Dwarnings") {
		command += " -- -D warnings"
	}
	p.add(evidence.CheckLint, command, sign)
}

func rustServer(f folder) config.Smoke {
	var crate struct{ Dependencies map[string]toml.Primitive }
	_, _ = toml.Decode(f.read("Cargo.toml"), &crate) // what cannot be read names no server
	needs := func(name string) bool {
		_, ok := crate.Dependencies[name]
		return ok
	}
	switch {
	case needs("rocket"):
		return config.Smoke{Start: "cargo run", Port: rocketPort(f)}
	case needs("axum"), needs("actix-web"):
		return config.Smoke{Start: "cargo run"}
	}
	return config.Smoke{}
}

// rocketPort returns the port of a debug build. Rocket does not read PORT.
func rocketPort(f folder) int {
	var profiles struct{ Global, Debug, Default struct{ Port uint16 } }
	_, _ = toml.Decode(f.read("Rocket.toml"), &profiles) // without the file, Rocket has a default
	return int(cmp.Or(profiles.Global.Port, profiles.Debug.Port, profiles.Default.Port, 8000))
}
