package disk

import (
	"errors"
	"io/fs"
	"os"

	"github.com/gofrs/flock"
)

// Lock is held on a file that may be deleted at any time, as in a cache. The kernel frees it when its holder dies.
type Lock struct{ file *flock.Flock }

// TryLock takes the lock without waiting. If the file's folder is missing, taken is false and there is no error.
func TryLock(path string) (lock Lock, taken bool, err error) {
	lock = Lock{flock.New(path)}
	taken, err = lock.file.TryLock()
	if errors.Is(err, fs.ErrNotExist) {
		return lock, false, nil
	}
	if taken && !lock.Holds() {
		lock.Release()
		return lock, false, nil
	}
	return lock, taken, err
}

// Holds reports whether the locked file is still the one at its path. Once it has been deleted or replaced, another
// process can take the lock.
func (l Lock) Holds() bool {
	held, heldErr := l.file.Stat()
	now, nowErr := os.Stat(l.file.Path())
	return heldErr == nil && nowErr == nil && os.SameFile(held, now)
}

// Release frees the lock.
func (l Lock) Release() { _ = l.file.Close() }
