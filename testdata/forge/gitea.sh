#!/usr/bin/env bash
# Started by .ci/forge, with a scratch HOME. A plan goes through three pull requests into a protected main, which are
# merged, rebased and squashed. The pr.command is the one in contrib.
set -euo pipefail
trap 'echo "failed at line $LINENO: $BASH_COMMAND" >&2' ERR
cd "$HOME"

# workflow prints the manual's code block that uses the Action.
workflow() { awk '/^```/ {if (block ~ /uses: [^ ]*\/notch@/) {printf "%s", block; exit}; block = ""; next} {block = block $0 "\n"}' "$PROJECT"/docs/*.md; }

lint_action() {
	mkdir -p lint/.github/workflows
	git init -q lint
	cp "$PROJECT/action.yml" lint
	workflow | sed 's|uses: [^ ]*/notch@.*|uses: ./|' >lint/.github/workflows/audit.yml
	grep -q 'uses: \./' lint/.github/workflows/audit.yml
	(cd lint && actionlint)
}

start_gitea() {
	mkdir -p gitea/custom/conf
	cat >gitea/custom/conf/app.ini <<-END
		I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
		RUN_USER = root
		[server]
		HTTP_ADDR = 127.0.0.1
		ROOT_URL = http://127.0.0.1:3000/
		DISABLE_SSH = true
		OFFLINE_MODE = true
		[database]
		DB_TYPE = sqlite3
		[security]
		INSTALL_LOCK = true
	END
	export GITEA_WORK_DIR=$HOME/gitea USER=root
	gitea migrate >gitea/log
	gitea admin user create --username team --random-password --must-change-password=false \
		--email team@example.invalid >>gitea/log
	GITEA_TOKEN=$(gitea admin user generate-access-token --username team --scopes all --raw | tail -1)
	export GITEA_TOKEN GITEA_REPO=http://127.0.0.1:3000/api/v1/repos/team/app
	gitea web >>gitea/log 2>&1 &
	server=$!
	trap 'kill $server' EXIT
	curl -fs -o /dev/null --retry 120 --retry-delay 1 --retry-connrefused http://127.0.0.1:3000/api/healthz
}

api() { curl -fsS -H "Authorization: token $GITEA_TOKEN" "$@"; }

make_project() {
	git config --global user.name tester
	git config --global user.email tester@example.invalid
	api --json '{"name": "app"}' http://127.0.0.1:3000/api/v1/user/repos >/dev/null
	git init -q -b main app
	cd app
	git remote add origin "http://team:$GITEA_TOKEN@127.0.0.1:3000/team/app.git"
	mkdir -p .spec-workflow/specs/demo
	printf -- '- [ ] %s\n' '1. Tell @team that this closes #1' '2. Second' '3. Third' '4. Fourth' \
		>.spec-workflow/specs/demo/tasks.md
	cp "$PROJECT/contrib/gitea-pr.sh" open-pr.sh
	printf '%s\n' 'remote = "origin"' '[checks]' 'test = "! grep -s BUG *.txt"' '[pr]' 'command = "bash open-pr.sh"' >notch.toml
	git add .
	git commit -qm Begin
	git push -qu origin main
	notch hooks install >/dev/null
	api --json '{"rule_name": "main"}' "$GITEA_REPO/branch_protections" >/dev/null
	api --json '{"title": "Stays open"}' "$GITEA_REPO/issues" >/dev/null
}

begin() { notch start "$1" >/dev/null && echo "$1" >".worktrees/demo/$1/$1.txt"; }
finish() { notch verify "$1" >/dev/null && notch done "$1" >/dev/null; }

# holds fails, and shows the JSON on stdin, unless the test is true of it.
holds() { jq -e "if $1 then true else error(tojson) end" >/dev/null; }

# merge presses the button, once Gitea has found that it can.
merge() {
	api -X PATCH --json '{"title": "Ready"}' "$GITEA_REPO/pulls/$1" >/dev/null
	api --retry 30 --retry-delay 1 --retry-all-errors --json "{\"Do\": \"$2\", \"delete_branch_after_merge\": $3}" \
		"$GITEA_REPO/pulls/$1/merge"
}

lint_action
start_gitea
make_project

begin 1
finish 1
(notch sync --json || true) | holds '.error.fix == "notch pr"'
notch pr --json | holds '.pushed and (.url | endswith("/pulls/2"))'
api "$GITEA_REPO/pulls/2" | holds '.draft and (.body | contains("checked"))'
api "$GITEA_REPO/pulls/2" | jq '{body: ("Why.\n" + .body + "\nThanks.")}' | api -X PATCH --json @- "$GITEA_REPO/pulls/2" >/dev/null
notch pr --json | holds '(.pushed | not) and (.url | endswith("/pulls/2"))'
api "$GITEA_REPO/pulls/2" | holds '.body | startswith("Why.") and endswith("Thanks.")'

# At each merge one more task has landed here, and another is in flight.
begin 2
task=2
for how in 'squash false' 'rebase true' 'merge true'; do
	finish $task
	[ $task = 4 ] || begin $((task + 1))
	# shellcheck disable=SC2086
	merge $task $how
	notch pr --json | holds ".merged and .pushed and .freed == [\"$((task - 1))\"] and (.url | endswith(\"/$((task + 1))\"))"
	git merge-base --is-ancestor origin/main HEAD
	[ "$(git rev-list --count --no-merges origin/main..HEAD)" = 1 ]
	task=$((task + 1))
done

api "$GITEA_REPO/pulls/5" | holds '.draft | not'
merge 5 squash true
notch sync --json | holds '.merged and .freed == ["4"]'
[ -z "$(git ls-remote origin 'refs/notch/*')" ]
api "$GITEA_REPO/issues/1" | holds '.state == "open"'
git clone -q "$(git remote get-url origin)" ../fresh
notch -C ../fresh audit --rerun --json | holds '.ticks.checked == 4'
echo 'Gitea: merge, rebase and squash pass.'
