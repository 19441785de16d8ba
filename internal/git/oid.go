package git

import (
	"bytes"
	"fmt"
	"strings"
)

// OID is the name of a git object, in hexadecimal.
type OID string

// SHA1Digits is the length of an OID, unless the repository uses SHA-256.
const SHA1Digits = 40

// Short returns the name as people read it.
func (o OID) Short() string { return string(o[:min(len(o), 10)]) }

// UnmarshalText accepts only hexadecimal, so that a stored file cannot pass an option or a revision expression to git.
func (o *OID) UnmarshalText(text []byte) error {
	if len(bytes.Trim(text, "0123456789abcdef")) > 0 {
		return fmt.Errorf("%q is not the name of a git object", text)
	}
	*o = OID(text)
	return nil
}

// IsOID reports whether text is the whole name of an object.
func IsOID(text string) bool {
	return len(text) >= SHA1Digits && strings.Trim(text, "0123456789abcdef") == ""
}

func oids(lines string) []OID {
	var commits []OID
	for name := range strings.FieldsSeq(lines) {
		commits = append(commits, OID(name))
	}
	return commits
}

// oidLines writes the names one to a line, as `rev-list --stdin` reads them.
func oidLines(commits []OID) string {
	var lines strings.Builder
	for _, commit := range commits {
		lines.WriteString(string(commit) + "\n")
	}
	return lines.String()
}
