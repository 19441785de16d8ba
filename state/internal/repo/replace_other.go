//go:build !unix

package repo

import "github.com/notch/notch/internal/disk"

// Replace gives a file of home new content, by rename.
func (r *Repo) Replace(name string, data []byte) error { return disk.Replace(r.Path(name), data) }
