package lookup

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/notch/notch/state/internal/charset"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
)

// stateFile lies beside a PROGRESS.md. Another tool writes it, and notch only reads whether the plan is active.
const stateFile = "WORKFLOW_STATE.yaml"

// activeMarks is what the repository's WORKFLOW_STATE.yaml files say about which plans are active.
type activeMarks struct {
	found  bool
	plans  []string // the files of the active plans
	doubts []string // why a plan that may be the one meant is not among them
}

func (m activeMarks) isActive(c store.Choice) bool { return slices.Contains(m.plans, c.File) }

func readMarks(r *repo.Repo) activeMarks {
	files, _ := fs.Glob(os.DirFS(r.Home.Root), ".shinchan-docs/*/"+stateFile) // it fails only for a malformed pattern
	marks := activeMarks{found: len(files) > 0}
	for _, file := range files {
		planFile := path.Join(path.Dir(file), "PROGRESS.md")
		active, err := saysActive(r, file)
		switch {
		case err != nil:
			doubt := fmt.Sprintf("%s cannot be read, so it does not count as active: %.200v", file, err)
			marks.doubts = append(marks.doubts, doubt)
		case active && !r.Exists(planFile):
			marks.doubts = append(marks.doubts, file+" is active, but there is no PROGRESS.md beside it yet.")
		case active:
			marks.plans = append(marks.plans, planFile)
		}
	}
	return marks
}

func saysActive(r *repo.Repo, file string) (bool, error) {
	data, err := r.Read(file)
	if err != nil {
		return false, err
	}
	data = charset.Lenient(data)
	// The history is long, and agents append to it by hand, so it is often not valid YAML.
	at := bytes.Index(data, []byte("\nhistory:"))
	if at > 0 && !bytes.Contains(data[at:], []byte("\ncurrent:")) {
		data = data[:at]
	}
	var state struct {
		Current struct{ Status string }
	}
	err = yaml.Unmarshal(data, &state)
	return strings.EqualFold(state.Current.Status, "active"), err
}
