//go:build ruleguard

// Package gorules holds the project's own lint rules. golangci-lint reads it; nothing imports it.
package gorules

import "github.com/quasilyte/go-ruleguard/dsl"

func orOnErrors(m dsl.Matcher) {
	m.Match(`cmp.Or($*_)`, `cmp.Or[$_]($*_)`).
		Where(m["$$"].Type.Implements("error")).
		Report("cmp.Or on errors runs each step even after one has failed; write if err != nil")
}

func snapshotIsReadOnly(m dsl.Matcher) {
	m.Import("github.com/notch/notch/state/internal/store")
	m.Match(`$*_, $s.$_, $*_ = $*_`, `$*_, $s.$_[$_], $*_ = $*_`).
		Where(m["s"].Type.Is("*store.Snapshot") && !m.File().PkgPath.Matches(`/store$`)).
		Report("a snapshot is read-only; change the plan through a Transaction")
}

func onePackageSpeaksGit(m dsl.Matcher) {
	m.Import("github.com/notch/notch/internal/git")
	m.Match(`$c.Command($*_)`).
		Where(m["c"].Type.Is("git.Checkout") && !m.File().PkgPath.Matches(`/internal/git($|/)`)).
		Report("only internal/git and its packages run git; add what you need there")
}
