// Package remote owns a task's dealings with other clones: claiming it, and handing its work over or taking that up.
package remote
