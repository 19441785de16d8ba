package repo

import (
	"os"
	"path/filepath"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/limit"
)

// Path returns where a slash path of home is. Only a plan outside home has an absolute one.
func (r *Repo) Path(name string) string {
	name = filepath.FromSlash(name)
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(r.Home.Root, name)
}

// Private returns a path among notch's files under the git directory.
func (r *Repo) Private(elements ...string) string {
	return filepath.Join(append([]string{r.Home.CommonDir, "notch"}, elements...)...)
}

// OutsideHome reports whether a slash path is that of a plan outside home, or of one of its files.
func OutsideHome(name string) bool { return filepath.IsAbs(filepath.FromSlash(name)) }

// Read returns a file of home. It refuses one that is too large, or that a link leads out of home.
func (r *Repo) Read(name string) ([]byte, error) {
	if err := r.Confine(name); err != nil {
		return nil, err
	}
	return limit.ReadFile(r.Path(name))
}

// Exists reports whether home has a file, a folder or a link at a slash path.
func (r *Repo) Exists(name string) bool {
	return disk.Exists(r.Path(name))
}

// Move renames a file or a folder of home, and makes the folders above its new place.
func (r *Repo) Move(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(r.Path(to)), 0o777); err != nil {
		return err
	}
	return os.Rename(r.Path(from), r.Path(to))
}
