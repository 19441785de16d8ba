//go:build unix

package page

import (
	"strings"
	"testing"

	"github.com/notch/notch/cmd/internal/view/viewtest"
)

func TestInABrowser(t *testing.T) {
	b := startBrowser(t)
	x := viewtest.Export(viewtest.Hostile)
	x.Tasks[4].Log = "the needle"
	var html strings.Builder
	_, err := Write(&html, x)
	check(t, err)
	b.open(html.String())

	b.expect(`document.querySelector(".what").textContent.slice(0, 37)`, viewtest.Hostile[:37])
	b.expect(`[document.images.length, document.scripts.length]`, "0,1")

	// Tab reaches the graph at its first open task, the arrows move in it, and Enter opens a task's proof.
	const focused = `document.activeElement.hash ?? document.activeElement.parentElement.id`
	b.expect(`document.querySelector("#diagnostics summary").focus()`, "undefined")
	b.press("Tab")
	b.expect(focused, "#task-2")
	b.expect(`[...document.querySelectorAll(".box.near")].map(box => box.hash).sort()`, "#task-2,#task-3,#task-4")
	b.press("ArrowRight", "ArrowRight")
	b.expect(focused, "#task-5")
	b.press("ArrowLeft", "Home", "Enter")
	b.expect(`[location.hash, `+focused+`, document.querySelector("#task-1").open]`, "#task-1,task-1,true")
	b.press("/", "n", "e", "e", "d", "l", "e")
	b.expect(`[...document.querySelectorAll(".task:not([hidden])")].map(task => task.id)`, "task-5")

	const background = `getComputedStyle(document.body).backgroundColor`
	b.call("Emulation.setEmulatedMedia", `{"features":[{"name":"prefers-color-scheme","value":"dark"}]}`)
	b.expect(background, "rgb(16, 18, 21)")
	b.expect(`(document.querySelector("#theme").click(), `+background+`)`, "rgb(247, 247, 245)")

	b.call("Emulation.setDeviceMetricsOverride", `{"width":380,"height":700,"deviceScaleFactor":1,"mobile":false}`)
	b.expect(`document.documentElement.scrollWidth <= innerWidth`, "true")

	if len(b.requests) != 1 || len(b.complaints) > 0 {
		t.Errorf("the page asked for %q, and the browser said %q", b.requests, b.complaints)
	}
}
