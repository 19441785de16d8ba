package check

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/textproto"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// releaseTime is how long a stopped server has to let go of its port.
const releaseTime = 3 * time.Second

// loopback returns the only addresses that a smoke test speaks to. They are
// numbers, so no resolver can send a request elsewhere.
func loopback(port int) []string {
	return []string{"127.0.0.1:" + strconv.Itoa(port), "[::1]:" + strconv.Itoa(port)}
}

// portTaken connects and sends nothing. Trying to listen would not do: some
// systems allow that on loopback beside a server that listens on every address.
func portTaken(port int) bool {
	return slices.ContainsFunc(loopback(port), func(address string) bool {
		conn, err := net.DialTimeout("tcp", address, releaseTime)
		if err != nil {
			return os.IsTimeout(err) // a listener whose queue is full
		}
		conn.Close()
		return true
	})
}

// portFreed waits for the port, which a killed process holds a moment longer.
func portFreed(ctx context.Context, port int) bool {
	ctx, cancel := context.WithTimeout(ctx, releaseTime)
	defer cancel()
	for portTaken(port) {
		if !pause(ctx) {
			return false
		}
	}
	return true
}

// get returns the status of a GET. It follows no redirect and uses no proxy, and path gives only the path and query.
// Only the status line is needed, and linking net/http would add megabytes and start-up time to every command.
func get(ctx context.Context, address, path string, limit time.Duration) (int, error) {
	path, _, _ = strings.Cut(strings.TrimPrefix(path, "/"), "#")
	target, err := url.ParseRequestURI("/" + strings.ReplaceAll(path, " ", "%20"))
	if err != nil {
		return 0, errors.New("that is no valid path")
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	status, err := exchange(ctx, address, target.RequestURI())
	switch {
	case err == nil:
		return status, nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return 0, fmt.Errorf("no answer within %s", limit)
	case ctx.Err() != nil, errors.Is(err, io.EOF), errors.Is(err, syscall.ECONNRESET), errors.Is(err, syscall.ECONNREFUSED):
		return 0, errors.New("no answer")
	}
	return 0, err
}

func exchange(ctx context.Context, address, uri string) (int, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return 0, err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	if _, err := fmt.Fprintf(conn, "GET %s HTTP/1.1\r\nHost: %s\r\nUser-Agent: notch\r\nAccept: */*\r\nConnection: close\r\n\r\n", uri, address); err != nil {
		return 0, err
	}
	const longestHead = 1 << 20
	reply := textproto.NewReader(bufio.NewReader(io.LimitReader(conn, longestHead)))
	for {
		line, err := reply.ReadLine()
		if err != nil {
			return 0, err
		}
		var major, minor, status int
		if _, err := fmt.Sscanf(line, "HTTP/%d.%d %d", &major, &minor, &status); err != nil {
			return 0, errors.New("the answer is not HTTP")
		}
		// An informational answer, such as early hints, comes before the real one.
		if status >= 200 {
			return status, nil
		}
		// That error would quote the server, and this one is committed.
		if _, err := reply.ReadMIMEHeader(); errors.As(err, new(textproto.ProtocolError)) {
			return 0, errors.New("the answer is not HTTP")
		} else if err != nil {
			return 0, err
		}
	}
}
