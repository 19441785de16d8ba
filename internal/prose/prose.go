// Package prose owns how a message lists names, so that no list makes one unbounded.
package prose

import (
	"fmt"
	"strings"
)

// List joins the first items, and says how many it left out.
func List[S ~string](items []S, most int) string {
	shown := make([]string, min(len(items), most))
	for i := range shown {
		shown[i] = string(items[i])
	}
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), len(items)-most)
	}
	return strings.Join(shown, ", ")
}
