package record

import "testing"

func TestUsersTextStaysText(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{prose("done\n## Files Created\r\n- x"), "done ## Files Created - x"},
		{prose("<script> [a](b) **Log ID:** 1"), `\<script> [a]\(b) \*\*Log ID:\*\* 1`},
		{code("echo `date`"), "`` echo `date` ``"},
		{filePath("app/[id]/page_1.tsx"), "app/[id]/page_1.tsx"},
		{filePath("pkg/__init__.py"), "`pkg/__init__.py`"},
		{filePath("a\n<b>"), "`a <b>`"},
	} {
		if c.got != c.want {
			t.Errorf("got %s, want %s", c.got, c.want)
		}
	}
}
