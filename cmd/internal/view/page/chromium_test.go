//go:build unix

package page

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

// browser is one tab of headless Chromium, driven over the DevTools protocol on a pair of pipes.
type browser struct {
	t       *testing.T
	in      io.Writer
	out     *bufio.Reader
	id      int
	session string
	// requests holds what the page has asked for, and complaints its errors.
	requests, complaints []string
}

func startBrowser(t *testing.T) *browser {
	program, err := exec.LookPath("google-chrome")
	if err != nil {
		program, err = exec.LookPath("chromium")
	}
	if err != nil {
		t.Skip("needs chromium or google-chrome")
	}
	theirIn, in, errIn := os.Pipe()
	out, theirOut, errOut := os.Pipe()
	check(t, errors.Join(errIn, errOut))
	command := exec.Command(program, "--headless", "--remote-debugging-pipe", "--disable-gpu", "--disable-quic",
		"--no-first-run", "--window-size=1280,900",
		"--disable-background-networking", "--disable-component-update", "--disable-sync",
		"--user-data-dir="+t.TempDir())
	if os.Geteuid() == 0 {
		command.Args = append(command.Args, "--no-sandbox")
	}
	command.ExtraFiles = []*os.File{theirIn, theirOut}
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	check(t, command.Start())
	t.Cleanup(func() {
		_ = syscall.Kill(-command.Process.Pid, syscall.SIGKILL)
		_ = command.Wait()
	})
	check(t, errors.Join(theirIn.Close(), theirOut.Close(), out.SetReadDeadline(time.Now().Add(3*time.Minute))))
	b := &browser{t: t, in: in, out: bufio.NewReader(out)}
	target := b.call("Target.createTarget", `{"url":"about:blank"}`).TargetID
	b.session = b.call("Target.attachToTarget", fmt.Sprintf(`{"targetId":%q,"flatten":true}`, target)).SessionID
	for _, domain := range []string{"Page", "Network", "Runtime", "Log"} {
		b.call(domain+".enable", "{}")
	}
	return b
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type result struct {
	TargetID, SessionID string
	Result              struct{ Value string }
	ExceptionDetails    json.RawMessage
}

type message struct {
	ID     int
	Method string
	Params struct{ Request struct{ URL string } }
	Result result
	Error  json.RawMessage
}

func (b *browser) call(method, params string) result {
	b.t.Helper()
	b.id++
	_, err := fmt.Fprintf(b.in, `{"id":%d,"sessionId":%q,"method":%q,"params":%s}`+"\x00",
		b.id, b.session, method, params)
	check(b.t, err)
	m := b.await(func(m message) bool { return m.ID == b.id })
	if m.Error != nil || m.Result.ExceptionDetails != nil {
		b.t.Fatalf("%s %s: %s%s", method, params, m.Error, m.Result.ExceptionDetails)
	}
	return m.Result
}

func (b *browser) await(wanted func(message) bool) message {
	for {
		data, err := b.out.ReadBytes(0)
		check(b.t, err)
		var m message
		check(b.t, json.Unmarshal(data[:len(data)-1], &m))
		switch m.Method {
		case "Network.requestWillBeSent":
			b.requests = append(b.requests, m.Params.Request.URL)
		case "Runtime.exceptionThrown", "Log.entryAdded", "Page.javascriptDialogOpening":
			b.complaints = append(b.complaints, string(data))
		}
		if wanted(m) {
			return m
		}
	}
}

func (b *browser) open(html string) {
	file := filepath.Join(b.t.TempDir(), "plan.html")
	check(b.t, os.WriteFile(file, []byte(html), 0o666))
	b.call("Page.navigate", fmt.Sprintf(`{"url":%q}`, "file://"+file))
	b.await(func(m message) bool { return m.Method == "Page.loadEventFired" })
}

// expect compares an expression's value, once the timers that the page has set have run.
func (b *browser) expect(expression, want string) {
	b.t.Helper()
	quoted, err := json.Marshal("new Promise(settled => setTimeout(settled)).then(() => String(" + expression + "))")
	check(b.t, err)
	got := b.call("Runtime.evaluate", fmt.Sprintf(`{"expression":%s,"awaitPromise":true}`, quoted)).Result.Value
	if got != want {
		b.t.Errorf("%s is %q, want %q", expression, got, want)
	}
}

func (b *browser) press(keys ...string) {
	for _, key := range keys {
		code := map[string]int{"Tab": 9, "Enter": 13}[key]
		text := map[string]string{"Enter": "\r"}[key]
		if len(key) == 1 {
			text = key
		}
		for _, kind := range []string{"keyDown", "keyUp"} {
			const event = `{"type":%q,"key":%q,"text":%q,"windowsVirtualKeyCode":%d}`
			b.call("Input.dispatchKeyEvent", fmt.Sprintf(event, kind, key, text, code))
		}
	}
}
