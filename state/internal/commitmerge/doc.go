// Package commitmerge owns merging and copying commits off to the side, and finding what a squash or a rebase has
// merged already. git merges the code, and package statemerge the state files. It moves no branch and no working file.
package commitmerge
