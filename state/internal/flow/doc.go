// Package flow owns the state machine: the events of a journal, the state that they leave, and the one function that
// says which event may follow which. It does no I/O, so commands and hooks reach the same verdict from the same
// journal.
//
// It builds on the packages in its folder: workflow has the definitions that it runs, evidence what checks have shown,
// and grading how a review leads to a verdict.
package flow
