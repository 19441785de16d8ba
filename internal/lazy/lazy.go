// Package lazy owns values that are made on first use, so that no command pays for them when it starts.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp returns a function that compiles the expression the first time that it is called.
func Regexp(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
