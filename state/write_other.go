//go:build !unix

package state

func (r *Repo) replace(name string, data []byte) error { return replaceFile(r.path(name), data) }
