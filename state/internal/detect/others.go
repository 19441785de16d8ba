package detect

import "github.com/notch/notch/state/internal/flow/evidence"

// otherProject knows a manifest, and at most the usual test command that goes with it.
func otherProject(f folder) *project {
	dart := "dart"
	if f.mentioning("sdk: flutter", "pubspec.yaml") != "" {
		dart = "flutter"
	}
	for _, known := range []struct{ manifest, kind, tests, setup, test string }{
		{"mix.exs", "Elixir", "test", "mix deps.get", "mix test"},
		{"pubspec.yaml", "Dart", "test", dart + " pub get", dart + " test"},
		{"Package.swift", "Swift", "Tests", "", "swift test"},
		{"build.sbt", "sbt", ".", "", "sbt -batch test"},
		{"build.zig", "Zig", ".", "", "zig build test"},
		{manifest: "*.xcodeproj/project.pbxproj", kind: "Xcode"},
		{manifest: "{*.cabal,stack.yaml}", kind: "Haskell"},
		{manifest: "{deps.edn,project.clj}", kind: "Clojure"},
		{manifest: "dune-project", kind: "OCaml"},
		{manifest: "meson.build", kind: "Meson"},
		{manifest: "{MODULE.bazel,WORKSPACE}", kind: "Bazel"},
	} {
		sign := f.first(known.manifest)
		if sign == "" {
			continue
		}
		p := &project{kind: known.kind}
		if known.kind != "Dart" && known.kind != "Swift" { // their packages are tested one by one
			p.builds = always
		}
		if f.has(known.tests) {
			p.add(evidence.CheckSetup, known.setup, sign)
			p.add(evidence.CheckTest, known.test, sign)
		}
		return p
	}
	return nil
}
