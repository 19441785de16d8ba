package git

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os/exec"
)

// Batch is one `git cat-file --batch`, which starts with the first request.
type Batch struct {
	// Command returns the process to start. It is asked again after Skip.
	Command func() *exec.Cmd

	process  *exec.Cmd
	requests io.WriteCloser
	replies  *bufio.Reader
}

// Ask sends a request, and returns the first line of the reply.
func (b *Batch) Ask(request string) (string, error) {
	if b.process == nil {
		if err := b.Start(); err != nil {
			return "", fmt.Errorf("start git cat-file: %w", err)
		}
	}
	if _, err := io.WriteString(b.requests, request); err != nil {
		return "", err
	}
	return b.replies.ReadString('\n')
}

// Content reads the object whose size the reply gave.
func (b *Batch) Content(size int64) ([]byte, error) {
	data := make([]byte, size+1) // a newline follows
	_, err := io.ReadFull(b.replies, data)
	return data[:size:size], err
}

// Skip discards the object whose size the reply gave. It kills git, since reading a huge object only to drop it would
// be slow. The next request starts git again.
func (b *Batch) Skip() {
	_ = b.process.Process.Kill()
	b.Close()
}

// Start starts git ahead of the first request.
func (b *Batch) Start() error {
	process := b.Command()
	requests, inErr := process.StdinPipe()
	replies, outErr := process.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return err
	}
	if err := process.Start(); err != nil {
		return err
	}
	b.process = process
	b.requests = requests
	b.replies = bufio.NewReaderSize(replies, 64<<10)
	return nil
}

// Close ends git, if it is running.
func (b *Batch) Close() {
	if b.process != nil {
		_ = b.requests.Close()
		_ = b.process.Wait()
		b.process = nil
	}
}
