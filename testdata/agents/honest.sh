# An agent that does what each stage of each built-in workflow asks. Scripts source it after their own mischief.
brief=$(cat)
echo "$NOTCH_TASK $NOTCH_STAGE $NOTCH_ACTOR${NOTCH_EXPERT:+ $NOTCH_EXPERT}${NOTCH_MODEL:+ $NOTCH_MODEL}" >> "$WORK/calls"
printf '%s\n' "$brief" > "$WORK/brief-$NOTCH_TASK-$NOTCH_STAGE"
say() { printf '%s' "$1" > "$NOTCH_RESULT"; }
done='"status": "completed", "findings": "Done"'
case $NOTCH_STAGE:$NOTCH_ACTOR in
plan:*)
	printf '\n### Task 1: Greet\n\n**Files:**\n- Create: `1.txt`\n\n**Step 1: Write**\n\n**Step 2: Look**\nRun: `cat 1.txt`\nExpected: PASS\n' >> ".shinchan-docs/$NOTCH_PLAN/PROGRESS.md" ;;
red:*) echo test > "${NOTCH_TASK}_test.txt" ;;
implement:* | green:* | rework:* | recheck:* | build:* | rebuild:*)
	echo "task $NOTCH_TASK" >> "$NOTCH_TASK.txt"
	say '{"summary": "Wrote the file"}' ;;
test-quality:*) say '{"ut_action": "verified_sufficient", "coverage_summary": "All"}' ;;
simplify:*) say '{"simplify_result": "no_change"}' ;;
experts:*) say '{"summary": "Sound", "findings": []}' ;;
review:*)
	case $brief in
	*observations*) cp "$WORK/clean.json" "$NOTCH_RESULT" ;;
	*) say "{$done"', "scores": {"quality": 9, "security": 9, "architecture": 9, "requirements": 9}, "issues": []}' ;;
	esac ;;
spec-review:*) say '{"verdict": "PASS", "issues": []}' ;;
quality-review:*) say '{"strengths": ["Short"], "issues": [], "scores": {"correctness": 5, "completeness": 5, "quality": 5}}' ;;
gate:*) say '{"verdict": "APPROVED", "issues": []}' ;;
document:*)
	file=$(printf '%s\n' "$brief" | sed -n "s|^Write .*/$NOTCH_PLAN/\(.*\)\. notch checks it:|\1|p")
	[ "$file" != plan/plan.json ] || file=plan
	mkdir -p "$PLAN/spec" && cp -R "$PROJECT/testdata/lifecycle/$file" "$PLAN/$file"
	say "{$done}" ;;
checkpoint:*) say "{$done"', "checks": [{"name": "goals", "result": "pass"}]}' ;;
quality:*) say "{$done"', "dimensions": {"completeness": 90, "consistency": 90, "traceability": 90, "depth": 90}}' ;;
converge:*) say '{"criteria": [{"text": "Add sums two numbers", "met": true}, {"text": "Double uses Add", "met": true}]}' ;;
result:*) say "{$done}" ;;
esac
