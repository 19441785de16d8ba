#!/bin/sh
# Stands for a forge, and for the people who use it, on the bare repository $WORK/remote.git. It knows nothing of notch.
#   protect                    main takes a push from this script alone
#   commit BRANCH FILE TEXT    somebody else writes that file on the branch
#   merge BRANCH HOW [delete]  the merge button: merge, rebase or squash
#   open                       a pr.command, which leaves what it was given in $WORK/body and $WORK/asked
set -eu
remote=$WORK/remote.git
export FORGE=yes

clone() {
	rm -rf "$WORK/forge"
	git clone -q -c user.name=reviewer -c user.email=reviewer@example.invalid "$remote" "$WORK/forge"
	cd "$WORK/forge"
}

case $1 in
protect)
	cat >"$remote/hooks/update" <<-'END'
		#!/bin/sh
		[ "$1" != refs/heads/main ] || [ -n "$FORGE" ] || { echo 'main is protected'; exit 1; }
	END
	chmod 755 "$remote/hooks/update"
	;;
commit)
	clone
	git switch -q "$2"
	echo "$4" >"$3"
	git add "$3"
	git commit -qm "Write $3"
	git push -q
	;;
merge)
	clone
	case $3 in
	merge) git merge -q --no-ff -m 'Merge the pull request' "origin/$2" ;;
	squash) git merge -q --squash "origin/$2" && git commit -qm 'The pull request' ;;
	rebase) git switch -q --detach "origin/$2" && git rebase -q --force-rebase main ;;
	esac
	git push -q origin HEAD:main ${4:+":$2"}
	;;
open)
	[ ! -e "$WORK/down" ] || { echo 'the forge is down' >&2; exit 7; }
	cat >"$WORK/body"
	echo "$NOTCH_BRANCH into $NOTCH_BASE, draft $NOTCH_PR_DRAFT: $NOTCH_TITLE" >"$WORK/asked"
	echo https://forge.example.invalid/pulls/1
	echo 'see https://forge.example.invalid/help' >&2
	;;
esac
