//go:build forges

package forge

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// These tests run the real gh and glab against a server that gives fixed answers. .ci/forge runs them.

// server answers each request with the first answer whose key it holds, and remembers the requests.
type server struct {
	answers [][2]string
	mutex   sync.Mutex
	asked   []string
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	request := r.Method + " " + r.URL.RequestURI() + " " + string(body)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.asked = append(s.asked, request)
	w.Header().Set("Content-Type", "application/json")
	for _, answer := range s.answers {
		if strings.Contains(request, answer[0]) {
			fmt.Fprint(w, answer[1])
			return
		}
	}
	http.NotFound(w, r)
}

// requireAsked fails unless one request had all the parts.
func (s *server) requireAsked(t *testing.T, parts ...string) {
	t.Helper()
	for _, request := range s.asked {
		all := true
		for _, part := range parts {
			all = all && strings.Contains(request, part)
		}
		if all {
			return
		}
	}
	t.Fatalf("no request has %q among:\n%s", parts, strings.Join(s.asked, "\n"))
}

// inClone returns the forge of a new repository with those remotes.
func inClone(t *testing.T, base, head string) Forge {
	dir := t.TempDir()
	setUp := exec.CommandContext(t.Context(), "sh", "-ec", `git init -q -b notch/demo; git remote add origin "$1"
		[ "$1" = "$2" ] || git remote add upstream "$2"
		git -c user.name=a -c user.email=a@example.invalid commit -qm a --allow-empty`, "sh", head, base)
	setUp.Dir = dir
	must(t, setUp.Run())
	forge, missing := Choose(Choice{BaseURL: base, BranchURL: head, Dir: dir, Again: "notch pr"})
	if forge == nil {
		t.Fatal(missing, "is not installed")
	}
	return forge
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func configure(t *testing.T, variable, text string) {
	dir := t.TempDir()
	t.Setenv(variable, dir)
	must(t, os.WriteFile(filepath.Join(dir, "config.yml"), []byte(text), 0o600))
}

var request = Request{Branch: "notch/demo", Base: "main", Title: "Work on demo"}

const awkward = "-n $(a) `b` 'c' \"d\"\nsecond line"

func awkwardJSON() string {
	text, _ := json.Marshal(awkward)
	return string(text)
}

func TestGh(t *testing.T) {
	page := func(node string, more bool) string {
		return fmt.Sprintf(`{"data":{"repository":{"pullRequests":{"nodes":[%s],
			"pageInfo":{"hasNextPage":%t,"endCursor":"next"}}}}}`, node, more)
	}
	pull := func(draft bool) [2]string {
		return [2]string{"PullRequestByNumber", fmt.Sprintf(`{"data":{"repository":{"pullRequest":
			{"id":"P","number":7,"state":"OPEN","isDraft":%t,"url":"https://github.com/team/app/pull/7"}}}}`, draft)}
	}
	s := &server{answers: [][2]string{
		pull(true),
		{`"endCursor":"next"`, page(`{"number":7,"url":"u","body":"b","baseRefName":"main","isDraft":true}`, false)},
		{"PullRequestList", page(`{"number":3,"isCrossRepository":true,"headRepositoryOwner":{"login":"me"}}`, true)},
		{"PullRequestForBranch", page("", false)},
		{"RepositoryInfo", `{"data":{"repository":{"id":"R","name":"app","owner":{"login":"team"},
			"defaultBranchRef":{"name":"main"},"viewerPermission":"WRITE"}}}`},
		{`"draft":true`, `{"errors":[{"message":"Draft pull requests are not supported in this repository."}]}`},
		{"PullRequestCreate", `{"data":{"createPullRequest":
			{"pullRequest":{"url":"https://github.com/team/app/pull/8"}}}}`},
		{"graphql", `{"data":{}}`},
	}}
	socket := filepath.Join(t.TempDir(), "api")
	listener, err := net.Listen("unix", socket)
	must(t, err)
	defer listener.Close()
	go func() { _ = http.Serve(listener, s) }()
	configure(t, "GH_CONFIG_DIR", "version: 1\nhttp_unix_socket: "+socket+"\n")
	const team = "git@github.com:team/app.git"
	gh, fromFork := inClone(t, team, team), inClone(t, team, "git@github.com:me/app.git")

	if _, err := gh.Find(t.Context(), request); err == nil || !strings.Contains(err.Error(), "gh auth login") {
		t.Fatal("when not logged in:", err)
	}
	t.Setenv("GH_TOKEN", "made-up")
	found, err := gh.Find(t.Context(), request)
	if want := (PullRequest{Number: 7, URL: "u", Body: "b", Base: "main", Draft: true}); err != nil || found != want {
		t.Fatal("on the second page:", found, err)
	}
	s.requireAsked(t, `"headBranch":"notch/demo"`, `"state":["OPEN"]`)
	if forks, err := fromFork.Find(t.Context(), request); err != nil || forks.Number != 3 {
		t.Fatal("from a fork:", forks, err)
	}

	url, err := fromFork.Open(t.Context(), request, PullRequest{Body: awkward, Draft: true})
	if err != nil || url != "https://github.com/team/app/pull/8" {
		t.Fatal("opening:", url, err)
	}
	s.requireAsked(t, "PullRequestCreate", `"draft":true`, `"headRefName":"me:notch/demo"`, awkwardJSON())

	must(t, gh.Update(t.Context(), found, PullRequest{Number: 7, Body: awkward, Base: "next"}))
	s.requireAsked(t, "markPullRequestReadyForReview")
	s.requireAsked(t, "updatePullRequest", awkwardJSON(), `"baseRefName":"next"`)
	s.answers[0] = pull(false)
	must(t, gh.Update(t.Context(), PullRequest{Number: 7}, PullRequest{Number: 7, Draft: true}))
	s.requireAsked(t, "convertPullRequestToDraft")
}

func TestGlab(t *testing.T) {
	const ours = `{"id":70,"iid":7,"web_url":"https://gitlab.com/team/app/-/merge_requests/7","description":"b",
		"title":"Draft: Work on demo","state":"opened","target_branch":"main","draft":true,
		"source_project_id":1,"target_project_id":1}`
	strangers := strings.Repeat(`{"id":30,"iid":3,"source_project_id":5,"target_project_id":1},`, perPage-1)
	project := func(id int, path string) string {
		return fmt.Sprintf(`{"id":%d,"path_with_namespace":%q,"default_branch":"main","merge_requests_enabled":true,
			"merge_requests_access_level":"enabled","http_url_to_repo":"https://gitlab.com/%[2]s.git"}`, id, path)
	}
	s := &server{answers: [][2]string{
		{"page=2", "[" + ours + "]"},
		{"merge_requests?", "[" + strangers + `{"id":40,"iid":4,"source_project_id":2,"target_project_id":1}]`},
		{"merge_requests", ours},
		{"projects/me%2Fapp", project(2, "me/app")},
		{"projects/team%2Fapp", project(1, "team/app")},
	}}
	api := httptest.NewServer(s)
	defer api.Close()
	configure(t, "GLAB_CONFIG_DIR", "telemetry: false\nhosts:\n  gitlab.com:\n    token: made-up\n"+
		"    api_protocol: http\n    api_host: "+api.Listener.Addr().String()+"\n")
	const team = "git@gitlab.com:team/app.git"
	glab, fromFork := inClone(t, team, team), inClone(t, team, "git@gitlab.com:me/app.git")

	found, err := glab.Find(t.Context(), request)
	if err != nil || found.Number != 7 || found.Body != "b" || found.Base != "main" || !found.Draft {
		t.Fatal("on the second page:", found, err)
	}
	s.requireAsked(t, "source_branch=notch%2Fdemo", "state=opened")
	if forks, err := fromFork.Find(t.Context(), request); err != nil || forks.Number != 4 {
		t.Fatal("from a fork:", forks, err)
	}

	for path, from := range map[string]Forge{"team%2Fapp": glab, "me%2Fapp": fromFork} {
		url, err := from.Open(t.Context(), request, PullRequest{Body: awkward, Draft: true})
		if err != nil || url != found.URL {
			t.Fatal("opening from", path, url, err)
		}
		s.requireAsked(t, "POST", path, `"title":"Draft: Work on demo"`, `"target_project_id":1`, awkwardJSON())
	}
	must(t, glab.Update(t.Context(), found, PullRequest{Number: 7, Body: awkward, Base: "next"}))
	s.requireAsked(t, "PUT", `"title":"Work on demo"`, `"target_branch":"next"`, awkwardJSON())
}
