// Package state takes the tasks of a repository's plans through their cycle: Next, Start, Verify, Report, Review,
// Commit, Log and Done. Next takes no lock and writes nothing. The others go through a single write path that locks,
// loads, decides and writes.
//
// A result's JSON is that of the command of the same name. Every error that a method returns is an [*Error], whose
// code is one of package errcode. Structs gain fields over time, so write them with field names.
//
// The packages beside this one, such as query and doctor, hold the other commands of the notch program. They are
// not a promised API. docs/architecture.md maps them all.
package state
