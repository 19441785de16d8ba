package repo

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestPulsePrintsEachMinuteAcrossShortSteps(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		r := &Repo{Options: Options{Progress: &out}}
		pulse := r.StartPulse("running check lint")
		time.Sleep(50 * time.Second)
		pulse.Say("running check test")
		time.Sleep(80 * time.Second)
		pulse.Stop()
		time.Sleep(time.Hour)
		want := "notch: still running check test (1 min so far)\nnotch: still running check test (2 min so far)\n"
		if out.String() != want {
			t.Errorf("got %q", out.String())
		}
	})
}
