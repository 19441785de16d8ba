package record

import (
	"testing"

	"github.com/notch/notch/internal/typeset"
)

func TestUsersTextStaysText(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{typeset.Text("done\n## Files Created\r\n- x"), "done ## Files Created - x"},
		{typeset.Text("<script> [a](b) **Log ID:** 1"), `\<script> [a]\(b) \*\*Log ID:\*\* 1`},
		{typeset.Code("echo `date`"), "`` echo `date` ``"},
		{filePath("app/[id]/page_1.tsx"), "app/[id]/page_1.tsx"},
		{filePath("pkg/__init__.py"), "`pkg/__init__.py`"},
		{filePath("a\n<b>"), "`a <b>`"},
	} {
		if c.got != c.want {
			t.Errorf("got %s, want %s", c.got, c.want)
		}
	}
}
