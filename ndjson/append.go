package ndjson

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"unicode/utf8"
)

// Tail says what [Append] does with a last line that has no newline and is not
// valid JSON. A valid one that only lacks its newline is always kept and ended.
type Tail int

const (
	// KeepTail ends the line with a newline. It suits files that people also write.
	KeepTail Tail = iota
	// DropTornTail removes the line, as the remains of an interrupted Append.
	// A line too long for Append to have written is kept and ended.
	DropTornTail
)

// Append adds records to the file at path in one synced write, creating the
// file but not its folder. Each record must be one line of valid JSON, of at
// most [MaxRecord] bytes, or nothing is written. A failed write leaves the file
// as it was. The time taken does not depend on the file's length.
//
// Append takes no lock: the caller keeps other writers away.
func Append(path string, tail Tail, records ...[]byte) error {
	if len(records) == 0 {
		return nil
	}
	lines, err := join(records)
	if err == nil {
		err = appendLines(path, tail, lines)
	}
	if err != nil {
		return fmt.Errorf("append to %s: %w", path, err)
	}
	return nil
}

func join(records [][]byte) ([]byte, error) {
	var lines []byte
	for i, record := range records {
		switch {
		case len(record) > MaxRecord:
			return nil, ErrTooLarge
		case bytes.ContainsAny(record, "\r\n"):
			return nil, fmt.Errorf("record %d is not on one line", i+1)
		case !json.Valid(record) || !utf8.Valid(record):
			return nil, fmt.Errorf("record %d is not valid JSON", i+1)
		}
		lines = append(lines, record...)
		lines = append(lines, '\n')
	}
	return lines, nil
}

func appendLines(path string, tail Tail, lines []byte) error {
	f, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return create(path, lines)
	}
	if err != nil {
		return err
	}
	defer f.Close()

	info, err := f.Stat()
	if err != nil {
		return err
	}
	last, err := unterminated(f, info.Size())
	if err != nil {
		return err
	}
	switch {
	case len(last) == 0:
	case tail == DropTornTail && len(last) <= maxLine && !json.Valid(content(last)):
		return replaceEnd(f, info.Size()-int64(len(last)), last, lines)
	default:
		lines = append([]byte("\n"), lines...)
	}
	return replaceEnd(f, info.Size(), nil, lines)
}

func create(path string, lines []byte) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if err := errors.Join(writeSynced(f, lines), f.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	// This makes the new name durable where a folder can be synced, which is not everywhere.
	if folder, err := os.Open(filepath.Dir(path)); err == nil {
		_ = folder.Sync()
		folder.Close()
	}
	return nil
}

// unterminated returns what follows the file's last newline, or the last
// maxLine+1 bytes of that.
func unterminated(f *os.File, size int64) ([]byte, error) {
	var end []byte
	for _, window := range []int{1, maxLine + 1} {
		end = make([]byte, min(size, int64(window)))
		if _, err := f.ReadAt(end, size-int64(len(end))); err != nil {
			return nil, err
		}
		if i := bytes.LastIndexByte(end, '\n'); i >= 0 {
			return end[i+1:], nil
		}
	}
	return end, nil
}

// replaceEnd puts lines in place of old, which runs from offset to the end of
// the file. If that fails it puts old back.
func replaceEnd(f *os.File, offset int64, old, lines []byte) error {
	// Truncating by name works on Windows too, where a file open for appending cannot be cut.
	if len(old) > 0 {
		if err := os.Truncate(f.Name(), offset); err != nil {
			return err
		}
	}
	err := writeSynced(f, lines)
	if err == nil {
		return nil
	}
	if undo := os.Truncate(f.Name(), offset); undo != nil {
		return errors.Join(err, undo)
	}
	return errors.Join(err, writeSynced(f, old))
}

func writeSynced(f *os.File, data []byte) error {
	if _, err := f.Write(data); err != nil {
		return err
	}
	return f.Sync()
}
