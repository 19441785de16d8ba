package driver

import (
	"bytes"
	"net/url"
	"os"
	"path/filepath"
)

// maxOutput is how much an agent may print.
const maxOutput = 64 << 20

// transcript keeps an agent's output in a file that only the user can read, and stops an agent that floods it.
type transcript struct {
	file *os.File
	text bytes.Buffer
	size int
	stop func()
}

func newTranscript(folder, name string, stop func()) (*transcript, error) {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return nil, err
	}
	path := filepath.Join(folder, url.PathEscape(name)+".log")
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	return &transcript{file: file, stop: stop}, err
}

// Write never fails, so that a full disk cannot leave the agent blocked.
func (t *transcript) Write(p []byte) (int, error) {
	kept := p[:min(len(p), max(maxOutput-t.size, 0))]
	_, _ = t.file.Write(kept)
	t.text.Write(kept)
	t.size += len(p)
	if t.isOverLimit() {
		t.stop()
	}
	return len(p), nil
}

func (t *transcript) isOverLimit() bool { return t.size > maxOutput }
