package check

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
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

// get returns the status of a GET, and reads no body. Whatever path holds, it gives only the path and query.
// The error is committed, so it never quotes the server.
func get(ctx context.Context, address, path string, limit time.Duration) (int, error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	path, _, _ = strings.Cut(strings.TrimPrefix(path, "/"), "#")
	url := "http://" + address + "/" + strings.ReplaceAll(path, " ", "%20")
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return 0, errors.New("that is no valid path")
	}
	request.Header = http.Header{"User-Agent": {"notch"}, "Accept": {"*/*"}}
	// A bare transport follows no redirect and uses no proxy.
	transport := http.Transport{DisableKeepAlives: true, DisableCompression: true, MaxResponseHeaderBytes: 1 << 20}
	response, err := transport.RoundTrip(request)
	switch {
	case err == nil:
		response.Body.Close()
		return response.StatusCode, nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return 0, fmt.Errorf("no answer within %s", limit)
	case ctx.Err() != nil, errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF),
		errors.Is(err, syscall.ECONNRESET), errors.Is(err, syscall.ECONNREFUSED):
		return 0, errors.New("no answer")
	}
	if network, ok := errors.AsType[*net.OpError](err); ok {
		return 0, network
	}
	return 0, errors.New("the answer is not HTTP")
}
