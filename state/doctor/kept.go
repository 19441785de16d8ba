package doctor

import (
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/internal/shell"
)

// examineKept notes the files that notch has set aside. They may be the only copies, so --fix never deletes them.
func (e *examination) examineKept() {
	kept := e.repo.Private("kept")
	var names []string
	var size int64
	_ = filepath.WalkDir(kept, func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return nil //nolint:nilerr // what can be read is still worth showing
		}
		name, _ := disk.Within(kept, file)
		names = append(names, name)
		if info, err := entry.Info(); err == nil {
			size += info.Size()
		}
		return nil
	})
	if len(names) == 0 {
		return
	}
	const note = "Files that no commit holds are kept in %s (%s): %s. They may be the only copies, so notch never " +
		"deletes them. Once their owner has taken what is needed, this clears them: rm -rf %s"
	e.Notes = append(e.Notes, fmt.Sprintf(note, kept, inUnits(size), prose.SomeOf(names), shell.Quote(kept)))
}

func inUnits(bytes int64) string {
	if bytes < 1<<10 {
		return fmt.Sprintf("%d B", bytes)
	}
	size := float64(bytes) / (1 << 10)
	units := []string{"KiB", "MiB", "GiB"}
	for size >= 1<<10 && len(units) > 1 {
		size /= 1 << 10
		units = units[1:]
	}
	return fmt.Sprintf("%.1f %s", size, units[0])
}
