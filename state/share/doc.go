// Package share owns `sync`: taking in the remote's branch, checking the result, pushing it, and settling the claims.
package share
