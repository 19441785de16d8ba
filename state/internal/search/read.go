// Package search owns finding things in implementation logs, whether notch or a
// person wrote them. It keeps no index, and reads only through an fs.FS.
package search

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/internal/limit"
	"github.com/notch/notch/state/internal/charset"
)

// maxBytes is how much of a log is read.
const maxBytes = 1 << 20

// Log is one log. Its text is valid UTF-8 and has no control characters.
type Log struct {
	// File is the log's path in the file system that it was read from.
	File string
	// Line is set for an Entry, which is that one line of File.
	Line int
	// Replaced marks an Entry that a later one has taken the place of.
	Replaced bool
	// Misread marks a file that is not UTF-8, some of whose letters are lost.
	Misread bool
	// Task comes from the title or the file's name, and is "" if neither gives one.
	Task string
	// Summary is the Summary field, or else the first line of prose. It is one line, of bounded length.
	Summary string
	// Files are those that the log lists as modified or created.
	Files []string

	text string
	// narrative is the part of text that describes the work, without labels and bookkeeping.
	narrative string
}

// Entry returns one line of a file as a Log of its own. The text must have no control characters.
func Entry(file string, line int, files []string, text string) Log {
	summary := text
	if len(text) > maxSummary {
		summary = clip(text, 0, maxSummary)
	}
	return Log{File: file, Line: line, Summary: summary, Files: files, text: text, narrative: text}
}

// Read returns the .md and .txt files in and below dirs, each once, in the order
// of dirs and then by name. A missing folder has none. Links in a folder are not followed.
func Read(root fs.FS, dirs []string) ([]Log, error) {
	var logs []Log
	seen := map[string]bool{}
	visit := func(file string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || !isLogName(file) || seen[file] {
			return disk.IgnoreAbsence(err)
		}
		seen[file] = true
		text, misread, err := readText(root, file)
		if err == nil {
			log := parse(file, text)
			log.Misread = misread
			logs = append(logs, log)
		}
		return disk.IgnoreAbsence(err)
	}
	for _, dir := range dirs {
		if err := fs.WalkDir(root, path.Clean(dir), visit); err != nil {
			return nil, fmt.Errorf("read the logs in %s: %w", dir, err)
		}
	}
	return logs, nil
}

func isLogName(file string) bool {
	extension := strings.ToLower(path.Ext(file))
	return extension == ".md" || extension == ".txt"
}

// readText returns the start of a file, with "\n" for each line's end, and whether that is not UTF-8.
func readText(root fs.FS, name string) (text string, misread bool, err error) {
	file, err := root.Open(name)
	if err != nil {
		return "", false, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxBytes))
	// A file that is read from a commit and is over the size limit gives no data at all. It is skipped, not an error.
	if err != nil && limit.Exceeded(err) == nil {
		return "", false, err
	}
	decoded := charset.Lenient(data)
	whole := decoded
	if len(data) == maxBytes {
		// The limit may have cut a letter in two.
		whole = decoded[:bytes.LastIndexByte(decoded, '\n')+1]
	}
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n', r == '\r':
			return '\n'
		case unicode.IsControl(r), r >= '\u061c' && unicode.Is(unicode.Bidi_Control, r):
			return ' '
		}
		return r
	}, strings.ReplaceAll(string(decoded), "\r\n", "\n")), !utf8.Valid(whole), nil
}
