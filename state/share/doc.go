// Package share owns `sync`, and all that `pr` does with git: taking in the remote's branch, checking the result,
// and pushing it.
package share
