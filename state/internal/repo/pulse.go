package repo

import (
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

// Pulse prints a line to Options.Progress each minute, since agents' hosts kill a command that is silent for long.
type Pulse struct {
	doing   atomic.Pointer[string]
	stopped chan struct{}
	printer sync.WaitGroup
}

// StartPulse starts a Pulse, which the caller must stop. doing follows the word "still", as in "waiting for a lock".
func (r *Repo) StartPulse(doing string) *Pulse {
	p := &Pulse{stopped: make(chan struct{})}
	p.Say(doing)
	out := r.Options.Progress
	if out == nil {
		return p
	}
	p.printer.Go(func() {
		ticks := time.Tick(time.Minute)
		for minutes := 1; ; minutes++ {
			select {
			case <-p.stopped:
				return
			case <-ticks:
				_, _ = fmt.Fprintf(out, "notch: still %s (%d min so far)\n", *p.doing.Load(), minutes)
			}
		}
	})
	return p
}

// Say changes what the next lines say.
func (p *Pulse) Say(doing string) { p.doing.Store(&doing) }

// Stop returns once no more will be printed.
func (p *Pulse) Stop() {
	close(p.stopped)
	p.printer.Wait()
}
