package hooks_test

import (
	"os"
	"testing"
)

// TestMain keeps the example from the hooks and templates of whoever runs it.
func TestMain(m *testing.M) {
	must(os.Setenv("GIT_CONFIG_GLOBAL", os.DevNull))
	must(os.Setenv("GIT_CONFIG_NOSYSTEM", "1"))
	m.Run()
}
