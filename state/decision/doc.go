// Package decision owns the commands that record what a person has decided: approve, resolve, waive, adopt and reset.
package decision
