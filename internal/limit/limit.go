// Package limit owns the size limits on files that notch reads whole, so that neither a huge file nor an endless one
// can exhaust memory.
package limit

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"syscall"
)

// The largest size of a file, in bytes.
const (
	Settings = 1 << 20   // notch.toml or a workflow; see TOML
	Text     = 32 << 20  // a plan, and any file that has no limit of its own
	Records  = 128 << 20 // a journal or a file of discoveries
)

// Of returns the limit for the file of that name.
func Of(name string) int {
	if strings.HasSuffix(name, ".ndjson") {
		return Records
	}
	return Text
}

// TooLarge is the error for input that is over a limit. Its value is that limit in bytes.
type TooLarge int

func (t TooLarge) Error() string {
	return fmt.Sprintf("it is larger than the limit of %d MiB", int(t)>>20)
}

// Exceeded returns the TooLarge in err, or nil.
func Exceeded(err error) error {
	if over, ok := errors.AsType[TooLarge](err); ok {
		return over
	}
	return nil
}

// Check refuses a file of that name and size, if it is too large.
func Check(name string, size int64) error {
	if most := Of(name); size > int64(most) {
		return &fs.PathError{Op: "read", Path: name, Err: TooLarge(most)}
	}
	return nil
}

// ReadFile is os.ReadFile for a plain file within its limit.
func ReadFile(path string) ([]byte, error) { return ReadFS(paths{}, path) }

// ReadFS is fs.ReadFile for a plain file within its limit. It opens nothing else, since a pipe could block for ever.
func ReadFS(files fs.FS, name string) ([]byte, error) {
	info, err := fs.Stat(files, name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() && !info.IsDir() {
		return nil, &fs.PathError{Op: "read", Path: name, Err: errors.New("it is not a plain file")}
	}
	if err := Check(name, info.Size()); err != nil {
		return nil, err
	}
	file, err := files.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	// The file may be growing.
	data := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	if _, err := data.ReadFrom(io.LimitReader(file, int64(Of(name))+1)); err != nil {
		return nil, err
	}
	if err := Check(name, int64(data.Len())); err != nil {
		return nil, err
	}
	return data.Bytes(), nil
}

// ReadNamed reads a file that the user names, which may be a pipe. It stops one byte
// past most, so that the parser refuses too much and never takes a part for the whole.
func ReadNamed(path string, most int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, most+1))
}

// paths is an fs.FS that takes operating-system paths, absolute ones included.
type paths struct{}

// Open sets O_NONBLOCK, which a plain file ignores. Package os would spend four system calls to set and clear it.
func (paths) Open(name string) (fs.File, error) {
	return os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

func (paths) Stat(name string) (fs.FileInfo, error) { return os.Stat(name) }
