package endpoint

import (
	"slices"
	"strings"
	"testing"
)

func TestIn(t *testing.T) {
	for design, want := range map[string][]Endpoint{
		"### `GET /api/users`\nLists them.\n":                        {{"/api/users", Unsaid}},
		"## **GET** `/a`\nRequires authentication.\n## GET /b\n":     {{"/a", Protected}, {"/b", Unsaid}},
		"### GET /a\n### POST /a\n- **Auth**: required\n":            {{"/a", Unsaid}},
		"### GET /a\n#### Errors\n| 401 | no token |\n":              {{"/a", Protected}},
		"### GET /a\nNo authentication is required.\n":               {{"/a", Open}},
		"### GET /a\nWithout authentication it gives 401.\n":         {{"/a", Protected}},
		"### GET /protected\n- Auth required: no\n":                  {{"/protected", Open}},
		"### GET /a\n認証: 必要\n### GET /b\n認証: 不要\n":                   {{"/a", Protected}, {"/b", Open}},
		"Call GET /a.\n```\n# GET /b\n```\n## GET https://x.test/\n": nil,
		"| Route | Notes |\n|-|-|\n| `GET /a/:id` | protected |\n":   {{"/a/:id", Protected}},
		"| Path | Method | Auth |\n|-|-|-|\n| /a | GET | JWT |\n| /b | GET, POST | - |\n| /c | PUT | JWT |\n": {
			{"/a", Protected}, {"/b", Open},
		},
		"| Method | Path | Author |\n|-|-|-|\n| GET | /a | Ada |\n\n## GET /a\n": {{"/a", Unsaid}},

		"## Protected routes\n### GET /a\n## Others\n### GET /b\n": {{"/a", Protected}, {"/b", Unsure}},
		"## API\nAll endpoints require a token.\n\n| GET | /a | |\n| GET | /b | public |\n| GET | /health | |\n": {
			{"/a", Protected}, {"/b", Open}, {"/health", Unsure},
		},
		"## API\nAll routes except the list need a token.\n### GET /a\n": {{"/a", Unsure}},
		"# Protected notes\n## GET /a\n":                                 {{"/a", Unsaid}},
		"## GET /a\n## Security\nEvery request needs a JWT.\n":           {{"/a", Unsure}},
		"## API\nThese endpoints need no authentication.\n### GET /a\n":  {{"/a", Unsaid}},
	} {
		for _, text := range []string{design, strings.ReplaceAll(design, "\n", "\r\n")} {
			if got := In(text); !slices.Equal(got, want) {
				t.Errorf("%q gives %v, want %v", text, got, want)
			}
		}
	}
}

func TestParameters(t *testing.T) {
	e := Endpoint{Path: "/a/{id}/b/:name/<c>?q={text}"}
	if got := e.Example(); got != "/a/1/b/1/1?q=1" {
		t.Errorf("the example is %q", got)
	}
	if !e.Matches("/a/7/b/ada/x") || e.Matches("/a/7/c/ada/x") || e.Matches("/a/7") {
		t.Error("a parameter must stand for one segment, and nothing else for any")
	}
}
