package config

import (
	"github.com/BurntSushi/toml"

	"github.com/notch/notch/state/internal/flow/evidence"
)

// AddChecks returns data with each of the commands whose key it lacks, and every other byte kept.
func AddChecks(data []byte, checks Checks) ([]byte, error) {
	old, err := Parse(data)
	if err != nil {
		return nil, err
	}
	var names []evidence.CheckName
	for _, slot := range checks.slots() {
		names = append(names, evidence.CheckName(slot.key))
	}
	for _, name := range append(names, checks.OwnNames()...) {
		a := assignment{toml.Key{"checks"}, string(name), checks.Command(string(name))}
		if a.value == "" || old.shared.Checks.Command(a.key) != "" {
			continue
		}
		data, err = setShared(data, a, func(s *Settings) { s.Checks.Set(name, commandText(a.value)) })
		if err != nil {
			return nil, err
		}
	}
	if checks.Report == "" || old.shared.Checks.Report != "" {
		return data, nil
	}
	a := assignment{toml.Key{"checks"}, "report", checks.Report}
	return setShared(data, a, func(s *Settings) { s.Checks.Report = a.value })
}
