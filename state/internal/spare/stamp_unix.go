//go:build unix

package spare

import "golang.org/x/sys/unix"

func stampAt(path string) (stamp, error) {
	var info unix.Stat_t
	if err := unix.Lstat(path, &info); err != nil {
		return stamp{}, err
	}
	s := stamp{Mode: uint32(info.Mode) & 0o7777} //nolint:unconvert // it is shorter on macOS
	switch info.Mode & unix.S_IFMT {
	case unix.S_IFDIR:
		s.Kind = folder
		return s, nil
	case unix.S_IFREG:
		s.Kind = file
	case unix.S_IFLNK:
		s.Kind = symlink
	}
	s.Size = info.Size
	s.Time = info.Ctim.Nano()
	if info.Nlink > 1 {
		s.Linked = true
		s.Time = info.Mtim.Nano()
	}
	return s, nil
}

// onOneDevice reports whether a rename can lead from one folder to the other.
func onOneDevice(a, b string) bool {
	var first, second unix.Stat_t
	return unix.Stat(a, &first) == nil && unix.Stat(b, &second) == nil && first.Dev == second.Dev
}
