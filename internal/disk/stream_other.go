//go:build !unix

package disk

import (
	"bytes"
	"io"
)

// ReplaceWith is Replace for content that is written as it is made.
func ReplaceWith(path string, write func(io.Writer) error) error {
	var content bytes.Buffer
	if err := write(&content); err != nil {
		return err
	}
	return Replace(path, content.Bytes())
}
