package endpoint

import (
	"slices"
	"strings"
	"testing"
)

func TestIn(t *testing.T) {
	for design, want := range map[string][]Endpoint{
		"### `GET /api/users`\nLists them.\n":                        {{"/api/users", false}},
		"## **GET** `/a`\nRequires authentication.\n## GET /b\n":     {{"/a", true}, {"/b", false}},
		"### GET /a\n### POST /a\n- **Auth**: required\n":            {{"/a", false}},
		"### GET /a\n#### Errors\n| 401 | no token |\n":              {{"/a", true}},
		"### GET /a\nNo authentication is required.\n":               {{"/a", false}},
		"### GET /a\nWithout authentication it gives 401.\n":         {{"/a", true}},
		"### GET /protected\n- Auth required: no\n":                  {{"/protected", false}},
		"### GET /a\n認証: 必要\n### GET /b\n認証: 不要\n":                   {{"/a", true}, {"/b", false}},
		"Call GET /a.\n```\n# GET /b\n```\n## GET https://x.test/\n": nil,
		"| Route | Notes |\n|-|-|\n| `GET /a/:id` | protected |\n":   {{"/a/:id", true}},
		"| Path | Method | Auth |\n|-|-|-|\n| /a | GET | JWT |\n| /b | GET, POST | - |\n| /c | PUT | JWT |\n": {
			{"/a", true}, {"/b", false},
		},
		"| Method | Path | Author |\n|-|-|-|\n| GET | /a | Ada |\n\n## GET /a\n": {{"/a", false}},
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
