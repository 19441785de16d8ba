package page

import (
	"regexp"
	"strings"
	"testing"

	"github.com/notch/notch/cmd/internal/view/viewtest"
)

// With its text and its attributes' values taken out, a page must be the same whatever text it was given.
func TestUsersTextAddsNoMarkup(t *testing.T) {
	tag := regexp.MustCompile(`<[^>]*>|[\x1b\x{202e}]`)
	value := regexp.MustCompile(`"[^"]*"`)
	markup := func(text string) string {
		var html strings.Builder
		_, err := Write(&html, viewtest.Export(text))
		if err != nil {
			t.Fatal(err)
		}
		return value.ReplaceAllString(strings.Join(tag.FindAllString(html.String(), -1), "\n"), "")
	}
	if got, want := markup(viewtest.Hostile), markup("x"); got != want {
		t.Errorf("the markup is\n%s\nand should be\n%s", got, want)
	}
}
