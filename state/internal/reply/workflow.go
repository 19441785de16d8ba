package reply

import "github.com/notch/notch/state/errcode"

// WorkflowFlaw is something wrong with a definition: unknown_key, unreachable_stage, unbounded_loop, no_gate or invalid.
type WorkflowFlaw struct {
	File    string       `json:"file"`
	Code    errcode.Code `json:"code"`
	Message string       `json:"message"`
}
