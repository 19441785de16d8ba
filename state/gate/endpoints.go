package gate

import (
	"errors"
	"io/fs"
	"net/http"
	"slices"

	"github.com/notch/notch/state/internal/charset"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/endpoint"
	"github.com/notch/notch/state/internal/store"
)

// withEndpoints returns the plan's settings, with a probe for each endpoint of the design that notch.toml has none for.
func withEndpoints(s *store.Snapshot) (config.Settings, error) {
	settings := s.Settings
	if s.Workflow.Endpoints == "" {
		return settings, nil
	}
	design, err := s.Repo.Read(s.Beside(s.Workflow.Endpoints))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return settings, err
	}
	settings.Smoke.Probes = slices.Clone(settings.Smoke.Probes)
	for _, e := range endpoint.In(string(charset.Lenient(design))) {
		if !slices.ContainsFunc(s.Settings.Smoke.Probes, func(p config.Probe) bool { return e.Matches(p.Path) }) {
			probe := config.Probe{Path: e.Example(), Status: statusesOf(e)}
			settings.Smoke.Probes = append(settings.Smoke.Probes, probe)
		}
	}
	return settings, nil
}

// statusesOf returns the HTTP statuses that are acceptable for a request without credentials. A path with a made-up
// parameter may also be rejected as invalid.
func statusesOf(e endpoint.Endpoint) []int {
	statuses := []int{http.StatusOK, http.StatusNotFound}
	switch e.Access {
	case endpoint.Protected:
		statuses = []int{http.StatusUnauthorized}
	case endpoint.Unsure:
		statuses = append(statuses, http.StatusUnauthorized)
	default:
	}
	if e.Example() != e.Path {
		statuses = append(statuses, http.StatusBadRequest, http.StatusNotFound, http.StatusUnprocessableEntity)
	}
	slices.Sort(statuses)
	return slices.Compact(statuses)
}
