package check

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"
)

// answering returns the address of a server that sends answer to one request, and leaves the connection open.
func answering(t *testing.T, answer string) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	go func() {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		defer conn.Close()
		_, _ = http.ReadRequest(bufio.NewReader(conn))
		_, _ = io.WriteString(conn, answer)
		_, _ = io.Copy(io.Discard, conn)
	}()
	return listener.Addr().String()
}

// What went wrong with a probe is committed, so it holds none of the server's words.
func TestAFailedProbeQuotesNothing(t *testing.T) {
	for _, answer := range []string{
		"hunter2\r\n",
		"HTTP/1.1 103 hunter2\r\nhunter2\r\n\r\n",
		"HTTP/1.1 103 OK\r\n hunter2\r\n\r\n",
		"HTTP/1.1 200 OK\r\nContent-Length: hunter2\r\n\r\n",
		"HTTP/1.1 200 OK\r\nLong: " + strings.Repeat("hunter2", 200_000),
	} {
		_, err := get(t.Context(), answering(t, answer), "/", time.Minute)
		if err == nil || err.Error() != "the answer is not HTTP" {
			t.Errorf("for %.60q the error is %v", answer, err)
		}
	}
}

func TestAProbeSkipsEarlyHintsAndWaitsForNoBody(t *testing.T) {
	address := answering(t, "HTTP/1.1 103 Early Hints\r\n\r\nHTTP/1.1 201 Created\r\nContent-Length: 99\r\n\r\n")
	began := time.Now()
	status, err := get(t.Context(), address, "/a b?c d#100%", time.Minute)
	if status != http.StatusCreated || time.Since(began) >= time.Minute {
		t.Errorf("got %d, %v after %s", status, err, time.Since(began))
	}
}

func TestAProbeGivesUpOnASilentServer(t *testing.T) {
	_, err := get(t.Context(), answering(t, ""), "/", 50*time.Millisecond)
	if err == nil || err.Error() != "no answer within 50ms" {
		t.Errorf("got %v", err)
	}
}
