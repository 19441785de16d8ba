#!/usr/bin/env bash
# The last step of action.yml: chooses the range, and runs `notch audit`. Inputs come in AUDIT_* variables, never as code.
set -euo pipefail

refuse() {
	echo "::error title=notch audit::$1"
	exit 2
}

range=${AUDIT_RANGE%$'\n'} # a YAML block ends in a newline
if [ -z "$range" ]; then
	# pull_request_target checks out the base, where the range would be empty and pass.
	if [ -n "$AUDIT_HEAD" ] && ! git merge-base --is-ancestor "$AUDIT_HEAD" HEAD 2>/dev/null; then
		refuse "the checkout lacks the pull request's commits.%0AFix: run on pull_request, and give actions/checkout fetch-depth: 0"
	fi
	# A new branch has no base, and a forced push may have dropped it. Then all of history is judged.
	range=HEAD
	if [ -n "$AUDIT_BASE" ] && git cat-file -e "$AUDIT_BASE^{commit}" 2>/dev/null; then
		range=$AUDIT_BASE..HEAD
	fi
	# The forge's trial merge may be onto a later base than the event names, whose commits are not the pull request's.
	if [ -n "$AUDIT_HEAD" ] && [ "$(git rev-parse -q --verify 'HEAD^2')" = "$AUDIT_HEAD" ]; then
		range=$(git rev-parse 'HEAD^1')..HEAD
	fi
fi

flags=(--format github)
case $AUDIT_RERUN in
true | True | TRUE) flags+=(--rerun) ;;
false | False | FALSE | '') ;;
*) refuse "the input rerun is true or false" ;;
esac
case ${GITHUB_EVENT_NAME:-} in
pull_request_target | workflow_run)
	# These events have the repository's secrets and a token that can write, and the checks are the fork's own code.
	if [[ ${flags[*]} = *--rerun* && ${AUDIT_FROM:-} != "${GITHUB_REPOSITORY:-.}" ]]; then
		refuse "under $GITHUB_EVENT_NAME, a fork's code would run with this repository's secrets.%0AFix: run on pull_request"
	fi
	;;
push)
	# What is on the default branch has been accepted, a change of its checks included.
	if [ "${GITHUB_REF_NAME:-}" = "${AUDIT_DEFAULT:-.}" ]; then
		flags+=(--base-checks=false)
	fi
	;;
esac
IFS=$', \t\r\n' read -rd '' -a skipped <<<"$AUDIT_SKIP" || true
for check in ${skipped[@]+"${skipped[@]}"}; do
	flags+=("--skip=$check")
done
[ -z "${AUDIT_REQUIRE:-}" ] || flags+=("--require=$AUDIT_REQUIRE")
[ -z "$AUDIT_PLAN" ] || flags+=("--plan=$AUDIT_PLAN")

echo "range=$range" >>"$GITHUB_OUTPUT"
exec notch audit "${flags[@]}" -- "$range"
