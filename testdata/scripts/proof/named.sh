# A test runner that names its tests, in a JUnit report. Each run adds a line to $WORK/runs.
# A line `test('NAME', WORD)` of a file *.test.js passes if code.txt has the line WORD, or if WORD is `true`.
# `skip` skips it, and `flaky` fails it once if $WORK/trip is there.
echo ran >>"$WORK/runs"
status=0
{
	echo '<testsuite>'
	for file in ${*:-*.test.js}; do
		[ -f "$file" ] || continue
		while IFS="'" read -r _ name word; do
			word=${word#, } word=${word%)} result=
			case $word in
			true) ;;
			skip) result='<skipped/>' ;;
			flaky) rm "$WORK/trip" 2>/dev/null && result='<failure/>' ;;
			*) grep -qx "$word" code.txt || result='<failure/>' ;;
			esac
			[ "$result" = '<failure/>' ] && status=1
			echo "<testcase file=\"$file\" name=\"$name\">$result</testcase>"
		done <"$file"
	done
	echo '</testsuite>'
} >report.xml
exit $status
