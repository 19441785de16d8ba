// Package lookup owns finding the plan that a command is about, and running the command on it.
package lookup
