// Package evidence owns what checks have shown, in the form that a journal keeps: each check's result, and how the
// task's tests compare with those of its base.
package evidence
