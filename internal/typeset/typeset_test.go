package typeset

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestUsersTextStaysText(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{Text("a\n\n# b\t <i>*c*</i>"), `a # b \<i>\*c\*\</i>`},
		{Text("_a_ snake_case [id] [a](b) [c][d]"), `\_a\_ snake_case [id] [a]\(b) [c]\[d]`},
		{Text("a & b &amp; `Vec<T>` `"), "a & b \\&amp; `Vec<T>` \\`"},
		{Text("see (https://example.com/a_*), pkg@1.2"), "see (`https://example.com/a_*`), pkg@1.2"},
		{Text("`**Log ID:** 1`"), "\\`\\*\\*Log ID:\\*\\* 1\\`"},
		{Opening("[x] done"), `\[x] done`},
		{Opening("12. a"), `12\. a`},
		{Opening("1.5 times"), "1.5 times"},
		{Cell("a|`b|c`"), "a\\|`b\\|c`"},
		{Heading("C #"), "C &#35;"},
		{Code("echo `date`"), "`` echo `date` ``"},
		{Code("a `b` c"), "``a `b` c``"},
		{fenceFor("a ```` b", 3), "`````"},
	} {
		if c.got != c.want {
			t.Errorf("got %s, want %s", c.got, c.want)
		}
	}
}

func TestUnescapeUndoesText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := OneLine(rapid.StringMatching(`[a1 \\*_<>\[\]()&#;~{|.!解-]{0,20}`).Draw(t, "text"))
		if got := Unescape(Opening(text)); got != text {
			t.Errorf("got %q", got)
		}
	})
}

func TestPage(t *testing.T) {
	long := strings.Repeat("word ", 30) + "end"
	for draft, want := range map[string]string{
		"# A\n## B\ntext \n- a\n  - b\n\n- c\n```json\n\n# d\n```\n\n\n": "# A\n\n## B\n\ntext\n\n- a\n  - b\n- c\n\n" +
			"```json\n\n# d\n```\n",
		"# A\n| a | b |\n|---|---|\n| c\\|d |  |": "# A\n\n<!-- prettier-ignore -->\n| a | b |\n| --- | --- |\n" +
			"| c\\|d | |\n",
		"# A\n" + long: "# A\n\n<!-- markdownlint-disable-file line-length -->\n\n" + long + "\n",
		"# A\n## B!\n## B!": "# A\n\n<!-- markdownlint-disable-file no-duplicate-heading " +
			"no-trailing-punctuation -->\n\n" +
			"## B!\n\n## B!\n",
	} {
		if got := Page(draft); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}

func TestAReformattedPageIsKeptAndAnotherIsNot(t *testing.T) {
	const page = "# Log\n## Files:\n- pkg/__init__.py\n- a | b at https://example.com\n---\n" +
		"| a | b |\n|---|---|\n1. one < -2\n2. **Verdict:** fail\n```json\n[\n  \"a\"\n]\n```\n"
	const reformatted = "\ufeffLog\r\n===\r\n\n<!-- markdownlint-disable MD013 -->\n" +
		"## Files ##\n\n* pkg/**init**.py\n" +
		"+   a |\n  b at <https://example.com>\n\n***\n\na   | b\n:-- | ---\n\n" +
		"1) one \\< -2\n1) __Verdict:__ fail\n\n" +
		"~~~json\n[\"a\"]\n~~~"
	if line, ok := Keeps(reformatted+"\n\nMore.\n", page); !ok {
		t.Errorf("line %d differs", line)
	}
	for _, edit := range [][2]string{
		{"fail", "pass"}, {"fail", "~~fail~~"}, {"-2", "2"}, {"<", ">"}, {"2. **Verdict:** fail\n", ""},
		{"1. one", "<!--\n1. one"}, {"## Files:", "<!-- markdownlint-x --> Passed <!-- a -->\n## Files:"},
		{"]\n```", "] and more\n```"}, {page, ""},
	} {
		if _, ok := Keeps(strings.Replace(page, edit[0], edit[1], 1), page); ok {
			t.Errorf("%q passed for a reformatting", edit)
		}
	}
	if line, _ := Keeps(strings.Replace(page, "a | b at", "c at", 1), page); line != 4 {
		t.Errorf("the line is %d", line)
	}
}
