// Package writes owns the changes that a transaction makes to home's files. Each can be previewed before it is made,
// and undone afterwards.
package writes
