#!/usr/bin/env bash
# A pr.command for Gitea: opens the branch's pull request, or replaces the marked part of its body, and prints its URL.
# Needs curl 7.82, jq, GITEA_TOKEN, and GITEA_REPO=https://HOST/api/v1/repos/OWNER/NAME.
set -euo pipefail
api() { curl -fsS -H "Authorization: token $GITEA_TOKEN" "$@"; }
page=0 open=
while [ -z "$open" ]; do
  list=$(api "$GITEA_REPO/pulls?state=open&page=$((++page))")
  [ "$(jq length <<<"$list")" != 0 ] || break
  open=$(jq 'first(.[] | select(.head.ref == env.NOTCH_BRANCH and .head.repo_id == .base.repo_id))' <<<"$list")
done
fields='(if env.NOTCH_PR_DRAFT == "true" then "WIP: " else "" end) as $draft
  | "(?s)<!-- notch:begin.*<!-- notch:end -->" as $marked
  | if $open == [] then {head: env.NOTCH_BRANCH, base: env.NOTCH_BASE, title: ($draft + env.NOTCH_TITLE), body: .}
    else match($marked).string as $part | $open[0] | {title: ($draft + (.title | ltrimstr("WIP: "))),
      body: (.body | if test($marked) then sub($marked; $part) else . + "\n\n" + $part end)} end'
target=("$GITEA_REPO/pulls")
[ -z "$open" ] || target=(-X PATCH "$GITEA_REPO/pulls/$(jq .number <<<"$open")")
jq -Rs --slurpfile open <(echo "$open") "$fields" | api --json @- "${target[@]}" | jq -r .html_url
