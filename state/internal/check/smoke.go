package check

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/process"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/results"
)

const (
	pollInterval = 50 * time.Millisecond
	// healthTime bounds one request for health, so that a path that hangs does not hide the others.
	healthTime = 5 * time.Second
	// probeTime allows for a development server that compiles a route when first asked.
	probeTime = 30 * time.Second
)

// Probe is a GET and the statuses that it may give. None means 200 or 404.
type Probe struct {
	Path   string
	Status []int
}

// SmokeSpec says how to try a server. Command starts it and must stay in the
// foreground. Timeout bounds the wait for its health.
type SmokeSpec struct {
	Spec
	Port   int
	Probes []Probe
}

// SmokeResult is how a smoke test ended. Exit is 0 only on a pass; it is the
// server's own if that failed before it answered, 124 if it never answered, and
// otherwise 1. The output is the server's, and Tests is nil.
type SmokeResult struct {
	Result
	// Detail says in one line what happened.
	Detail string
}

// Smoke starts a server as Run does, with PORT set. It waits for a 200 from
// /health, /api/health or /healthz, tries each probe, and stops the server's
// process group. It speaks only to Port on loopback, and sends no request if
// something listened there before. Errors are as for Run.
func Smoke(ctx context.Context, s SmokeSpec) (SmokeResult, error) {
	if s.Port < 1 || s.Port > math.MaxUint16 {
		return SmokeResult{}, fault.BadInput(errcode.BadPort,
			"the smoke test's port, %d, is not from 1 to 65535", s.Port).
			WithFix("set smoke.port in notch.toml")
	}
	if err := ctx.Err(); err != nil {
		return SmokeResult{}, err
	}
	if portTaken(s.Port) {
		return notStarted(s, fmt.Sprintf("port %d is already in use, so the server was not started", s.Port))
	}
	began := time.Now()
	server := s.Spec
	server.Timeout = 0
	server.Env = append(slices.Clip(s.Env), "PORT="+strconv.Itoa(s.Port))

	// running ends when the server does, or when the visit is over.
	running, stop := context.WithCancel(ctx)
	visited := make(chan serverReplies, 1)
	go func() {
		defer stop()
		visited <- visitServer(running, s)
	}()
	ended, err := runWhile(ctx, running, server)
	stop()
	v := <-visited
	if err != nil {
		return SmokeResult{}, err
	}
	result := v.judge(ended, s)
	if !portFreed(ctx, s.Port) {
		// The answers may have been that process's.
		result.Exit = max(result.Exit, 1)
		result.Detail += fmt.Sprintf("; port %d is still held by a process outside the server's group", s.Port)
	}
	if err := ctx.Err(); err != nil {
		return SmokeResult{}, err
	}
	result.Duration = time.Since(began)
	return result, nil
}

// notStarted fails with empty output, so that an earlier run's is not taken for this one's.
func notStarted(s SmokeSpec, detail string) (SmokeResult, error) {
	out, err := newOutput(s.Spec)
	if err == nil {
		err = out.close()
	}
	if err != nil {
		return SmokeResult{}, fmt.Errorf("keep the server's output: %w", err)
	}
	result := SmokeResult{Result{Exit: 1}, detail}
	out.describe(&result.Result, nil)
	return result, nil
}

// serverReplies holds what a server answered.
type serverReplies struct {
	healthy   string   // the path that gave 200, if any did
	unhealthy []string // what the paths last gave instead
	failures  []string // of probes
	// serverEnded reports that the server ended first, by itself.
	serverEnded bool
}

func visitServer(running context.Context, s SmokeSpec) serverReplies {
	var v serverReplies
	if address, ok := v.awaitHealth(running, s); ok {
		for _, probe := range s.Probes {
			if failure := probe.try(running, address); failure != "" {
				v.failures = append(v.failures, failure)
			}
		}
	}
	v.serverEnded = running.Err() != nil
	return v
}

// awaitHealth returns the address that gave a 200.
func (v *serverReplies) awaitHealth(ctx context.Context, s SmokeSpec) (address string, ok bool) {
	if s.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, s.Timeout)
		defer cancel()
	}
	paths := []string{"/health", "/api/health", "/healthz"}
	v.unhealthy = make([]string, len(paths))
	for {
		for _, address := range loopback(s.Port) {
			for i, path := range paths {
				status, err := get(ctx, address, path, healthTime)
				if status == 200 {
					v.healthy = path
					return address, true
				}
				if err == nil {
					v.unhealthy[i] = fmt.Sprintf("%s gave %d", path, status)
				}
			}
		}
		if !pause(ctx) {
			return "", false
		}
	}
}

// pause waits between two polls, and reports whether ctx allows another.
func pause(ctx context.Context) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(pollInterval):
		return true
	}
}

// try returns what is wrong with the probe's answer, or "".
func (p Probe) try(ctx context.Context, address string) string {
	allowed := p.Status
	if len(allowed) == 0 {
		allowed = []int{200, 404}
	}
	status, err := get(ctx, address, p.Path, probeTime)
	switch {
	case err != nil:
		return fmt.Sprintf("GET %s failed: %v", p.Path, err)
	case slices.Contains(allowed, status):
		return ""
	}
	expected := make([]string, len(allowed))
	for i, status := range allowed {
		expected[i] = strconv.Itoa(status)
	}
	return fmt.Sprintf("GET %s gave %d, expected %s", p.Path, status, strings.Join(expected, " or "))
}

func (v serverReplies) judge(server Result, s SmokeSpec) SmokeResult {
	r := Result{Exit: 1, Digest: server.Digest, Cut: server.Cut, Tail: server.Tail}
	var details []string
	switch {
	case v.healthy == "" && v.serverEnded:
		r.Exit = max(server.Exit, 1)
		r.Missing = server.Missing
		details = []string{fmt.Sprintf("the server exited with status %d before it answered", server.Exit)}
	case v.healthy == "":
		r.Exit = process.TimedOutExit
		r.TimedOut = true
		details = slices.DeleteFunc(v.unhealthy, func(answer string) bool { return answer == "" })
		if len(details) == 0 {
			details = []string{"nothing answered"}
		}
		details[0] = fmt.Sprintf("no health check on port %d gave 200 within %s: %s", s.Port, s.Timeout, details[0])
	case v.serverEnded:
		details = append(details, v.failures...)
		details = append(details, fmt.Sprintf("the server exited with status %d during the test", server.Exit))
	case len(v.failures) > 0:
		details = v.failures
	default:
		r.Exit = 0
		details = []string{v.healthy + " gave 200"}
		if n := len(s.Probes); n == 1 {
			details = append(details, "1 probe as expected")
		} else if n > 1 {
			details = append(details, fmt.Sprintf("%d probes as expected", n))
		}
	}
	return SmokeResult{r, results.Plain(prose.Squeeze(strings.Join(details, "; ")))}
}
