package check

import (
	"bufio"
	"net"
	"net/textproto"
	"strings"
	"testing"
	"time"
)

// What went wrong with a probe is committed, so it holds none of the server's words.
func TestAFailedProbeQuotesNothing(t *testing.T) {
	for _, answer := range []string{"hunter2\r\n", "HTTP/1.1 103 hunter2\r\nhunter2\r\n\r\n", "HTTP/1.1 103 OK\r\n hunter2\r\n\r\n"} {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		go func() {
			if conn, err := listener.Accept(); err == nil {
				request := textproto.NewReader(bufio.NewReader(conn))
				_, _ = request.ReadLine()
				_, _ = request.ReadMIMEHeader()
				_, _ = conn.Write([]byte(answer))
				conn.Close()
			}
		}()
		if _, err := get(t.Context(), listener.Addr().String(), "/", 10*time.Second); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("for %q the error is %v", answer, err)
		}
		listener.Close()
	}
}
