package view

import (
	"github.com/notch/notch/state"
)

// Completion is the result of `completion`.
type Completion struct {
	state.Reply
	Script string `json:"script"`
}
