//go:build unix

package check

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/notch/notch/internal/process"
)

// TestSmokeServer is the server that the other tests start, as a process of its own.
func TestSmokeServer(t *testing.T) {
	host := os.Getenv("SERVE_ON")
	if host == "" {
		t.Skip("runs only as a child of the smoke tests")
	}
	if os.Getenv("STUBBORN") != "" {
		signal.Ignore(syscall.SIGTERM)
	}
	fmt.Println("serving")
	t.Fatal(http.ListenAndServe(net.JoinHostPort(host, os.Getenv("PORT")),
		http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			fmt.Println("asked", r.RequestURI)
			switch r.URL.Path {
			case os.Getenv("HEALTH"), "/users":
			case "/admin":
				w.WriteHeader(http.StatusUnauthorized)
			case "/moved":
				http.Redirect(w, r, "/users", http.StatusFound)
			case "/crash":
				os.Exit(3)
			default:
				http.NotFound(w, r)
			}
		})))
}

const serve = `"$SERVER" -test.run='^TestSmokeServer$'`

func portOf(listener net.Listener) int { return listener.Addr().(*net.TCPAddr).Port }

func smokeSpec(t *testing.T, command string, probes ...Probe) SmokeSpec {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	s := SmokeSpec{Spec: spec(t, command), Port: portOf(listener), Probes: probes}
	s.Timeout = time.Minute
	s.Env = append(s.Env, "SERVER="+self, "SERVE_ON=127.0.0.1", "HEALTH=/healthz", "PORT=stale")
	return s
}

func smoke(t *testing.T, s SmokeSpec) SmokeResult {
	t.Helper()
	result, err := Smoke(t.Context(), s)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestSmoke(t *testing.T) {
	for _, c := range []struct {
		name, command string
		probes        []Probe
		exit          int
		missing       bool
		detail        string
	}{
		{name: "health alone", command: "HEALTH=/api/health " + serve, detail: "/api/health gave 200"},
		{
			name: "probes", command: serve,
			probes: []Probe{{"/admin", []int{401}}, {"users?page=1", nil}, {"/none", nil}, {"/moved", []int{302}}},
			detail: "/healthz gave 200; 4 probes as expected",
		},
		{
			name: "every failure", command: serve,
			probes: []Probe{{"/users", []int{401}}, {"/none", nil}, {"/moved", nil}, {"/a\nb", nil}}, exit: 1,
			detail: "GET /users gave 200, expected 401; GET /moved gave 302, expected 200 or 404; " +
				"GET /a b failed: that is no valid path",
		},
		{name: "child that ignores TERM", command: "STUBBORN=1 " + serve + " & wait", detail: "/healthz gave 200"},
		{
			name: "early failure", command: "exit 3", exit: 3,
			detail: "the server exited with status 3 before it answered",
		},
		{name: "early success", command: "true", exit: 1, detail: "the server exited with status 0 before it answered"},
		{
			name: "no program", command: "./gone", exit: 127, missing: true,
			detail: "the server exited with status 127 before it answered",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := smokeSpec(t, c.command, c.probes...)
			got := smoke(t, s)
			if got.Exit != c.exit || got.Missing != c.missing || got.Detail != c.detail || got.TimedOut {
				t.Errorf("got %+v", got)
			}
			if kept, err := os.ReadFile(s.OutputPath); err != nil || !strings.Contains(string(kept), got.Tail) {
				t.Errorf("kept %q, %v", kept, err)
			}
			if portTaken(s.Port) {
				t.Error("the port is still taken")
			}
		})
	}
}

func TestSmokeOverIPv6(t *testing.T) {
	listener, err := net.Listen("tcp", "[::1]:0")
	if err != nil {
		t.Skip("no IPv6 loopback")
	}
	listener.Close()
	if got := smoke(t, smokeSpec(t, "SERVE_ON=::1 "+serve, Probe{Path: "/users"})); got.Exit != 0 {
		t.Errorf("got %+v", got)
	}
}

func TestSmokeFailsWhenAProbeKillsTheServer(t *testing.T) {
	got := smoke(t, smokeSpec(t, serve, Probe{Path: "/crash"}))
	if got.Exit != 1 || !strings.HasPrefix(got.Detail, "GET /crash failed: ") ||
		!strings.Contains(got.Tail, "asked /crash") {
		t.Errorf("got %+v", got)
	}
}

func TestSmokeGivesUpOnHealth(t *testing.T) {
	s := smokeSpec(t, "HEALTH=/elsewhere "+serve)
	s.Timeout = 300 * time.Millisecond
	got := smoke(t, s)
	if got.Exit != process.TimedOutExit || !got.TimedOut || !strings.Contains(got.Detail, "gave 200 within 300ms: ") ||
		portTaken(s.Port) {
		t.Errorf("got %+v", got)
	}
}

func TestSmokeFailsWhenTheServerLeavesItsGroup(t *testing.T) {
	t.Parallel()
	s := smokeSpec(t, "set -m; "+serve+" & echo $! >pid; wait")
	t.Cleanup(func() {
		if pid, err := strconv.Atoi(strings.TrimSpace(readFile(t, filepath.Join(s.Dir, "pid")))); err == nil {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
	})
	got := smoke(t, s)
	if got.Exit != 1 || !strings.HasSuffix(got.Detail, "still held by a process outside the server's group") {
		t.Errorf("got %+v", got)
	}
}

// bystander is another server of the test's own, which must get no request.
func bystander(t *testing.T) *httptest.Server {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	t.Cleanup(func() {
		server.Close()
		if n := requests.Load(); n > 0 {
			t.Errorf("the other server got %d requests", n)
		}
	})
	return server
}

func TestSmokeRefusesATakenPort(t *testing.T) {
	s := smokeSpec(t, "touch started")
	s.Port = portOf(bystander(t).Listener)
	got := smoke(t, s)
	if got.Exit != 1 || got.Missing ||
		!strings.Contains(got.Detail, "port "+strconv.Itoa(s.Port)+" is already in use") {
		t.Errorf("got %+v", got)
	}
	if _, err := os.Stat(filepath.Join(s.Dir, "started")); err == nil {
		t.Error("the command ran")
	}
}

func TestAProbeCannotChangeTheHost(t *testing.T) {
	other := bystander(t).Listener.Addr().String()
	t.Setenv("HTTP_PROXY", "http://"+other)
	var probes []Probe
	for _, prefix := range []string{"//", "@", "http://"} {
		probes = append(probes, Probe{prefix + other + "/users", []int{404}})
	}
	if got := smoke(t, smokeSpec(t, serve, probes...)); got.Exit != 0 {
		t.Errorf("got %+v", got)
	}
}

func TestSmokeEndsWithItsContext(t *testing.T) {
	s := smokeSpec(t, holdFIFO+"echo >&9; HEALTH=/elsewhere "+serve)
	started, gone := watchFIFO(t, s.Dir)
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		<-started
		cancel()
	}()
	if _, err := Smoke(ctx, s); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	await(t, gone, "the server to end")
}

func TestSmokeWantsAPort(t *testing.T) {
	for _, port := range []int{0, -1, 65536} {
		if _, err := Smoke(t.Context(), SmokeSpec{Port: port}); err == nil {
			t.Errorf("port %d was accepted", port)
		}
	}
}
