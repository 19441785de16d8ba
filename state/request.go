package state

import (
	"github.com/notch/notch/state/internal/land"
	"github.com/notch/notch/state/internal/submission"
	"github.com/notch/notch/state/internal/transition"
	"github.com/notch/notch/state/internal/work"
	"github.com/notch/notch/state/task"
)

// What the commands take.
//
//nolint:revive // each has its comment where it is defined
type (
	StartRequest  = task.StartRequest
	VerifyRequest = work.VerifyRequest
	ReportRequest = work.ReportRequest
	ReviewRequest = work.ReviewRequest
	CommitRequest = work.CommitRequest
	LogRequest    = work.LogRequest
	DoneRequest   = land.DoneRequest
	ReasonRequest = transition.ReasonRequest
	Input         = submission.Input
)

// MaxInput is the most bytes that an Input may hold.
const MaxInput = submission.MaxBytes
