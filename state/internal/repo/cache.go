package repo

import (
	"os"
	"path/filepath"

	"github.com/notch/notch/internal/disk"
)

// CacheVariable names the folder that takes the place of notch's own in the user's cache.
const CacheVariable = "NOTCH_CACHE_DIR"

// Cache returns a path in the folder that this user's repositories share. It makes nothing.
// Deleting that folder loses nothing.
func (r *Repo) Cache(elements ...string) (string, error) {
	folder := os.Getenv(CacheVariable)
	if folder == "" {
		cache, err := os.UserCacheDir()
		if err != nil {
			return "", err
		}
		folder = filepath.Join(cache, "notch")
	}
	folder, err := filepath.Abs(folder)
	if err != nil {
		return "", err
	}
	return filepath.Join(append([]string{disk.Resolved(folder)}, elements...)...), nil
}
