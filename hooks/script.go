package hooks

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/shell"
)

const (
	blockStart = "# >>> notch"
	blockEnd   = "# <<< notch"
	shebang    = "#!/bin/sh\n"
	// ownFile, in a block's first line, says that notch made the file around it.
	ownFile     = "this file"
	programLine = "\tnotch="
	// programLink is a symbolic link to notch in the git directory. A committed block uses it, since it cannot contain
	// a path of this machine.
	programLink   = "notch/bin/notch"
	linkedProgram = `"$(git rev-parse --git-common-dir)/` + programLink + `"`
)

// Each guard runs in a subshell, so that it does not affect the rest of a user's script. It skips notch only when it is
// sure that there is nothing to judge.
const (
	// readSituation starts no process.
	// git tells a hook nothing of its command, so that is read from /proc where there is one.
	readSituation = `	dir=${GIT_DIR:-.git} start= tasks= caller= plain=
	[ -d "$dir" ] && [ ! -e "$dir/MERGE_MSG" ] && [ ! -e "$dir/SQUASH_MSG" ] || start=1
	[ -e "$dir/commondir" ] && common=$dir/../.. || common=$dir
	for site in "$common"/notch/sites/*/*.json; do
		[ -e "$site" ] || { [ ! -e "$dir/notch-task.json" ] || start=1; break; }
		tasks=1
		read -r site <"$site"
		case $site in *'"commits_freely":'*) ;; *'"home_branch":'*) start=1 ;; esac
	done
	# A plain commit is no amend, and only git's whole command line shows that.
	! read -r caller 2>/dev/null <"/proc/$PPID/cmdline" || caller=
	case /$caller in *--am*) ;; */gitcommit* | */git-[cC]*commit*) plain=1 ;; esac
`
	commitGuard = `(
	# Skip notch when there is no merge, no task with rules for code, and no file like a plan's.
` + readSituation + `{watch}	same() { git --no-literal-pathspecs diff-index --cached --quiet "$@" 2>/dev/null; }
	[ -z "$start" ] && same HEAD -- "$@" && { [ -n "$plain" ] || same HEAD^ -- "$@"; } && exit 0
{find}	exec "$notch" hooks run pre-commit
) || exit 1
`
	mergeGuard = `(
{find}	exec "$notch" hooks run pre-merge-commit
) || exit 1
`
	pickGuard = `[ ! -e "${GIT_DIR:-.git}/MERGE_MSG" ] || (
	# git runs no other hook before a cherry-pick or a revert that has no conflict.
	dir=${GIT_DIR:-.git}
	[ ! -e "$dir/rebase-merge" ] || exit 0
	[ -e "$dir/CHERRY_PICK_HEAD" ] || [ -e "$dir/reftable" ] || ` +
		`grep -q '^This reverts commit ' "$dir/MERGE_MSG" || exit 0
{find}	exec "$notch" hooks run prepare-commit-msg
) || exit 1
`
	refGuard = `[ "$1" != prepared ] || {feed}(
	# Skip notch unless a branch moves, and either a task's rules may apply or a file like a plan's changes.
` + readSituation + `{watch}	[ -n "$plain" ] || start=$start$tasks
	while :; do
		read -r old new ref || exit 0
		case $ref in refs/heads/*) ;; *) continue ;; esac
		case $new in "$old" | "${` + git.LandingVariable + `-}") continue ;; *[!0]*) ;; *) continue ;; esac
		[ -z "$start" ] && git --no-literal-pathspecs diff-tree -r --quiet "$old" "$new" -- "$@" 2>/dev/null || break
	done
{find}	{ printf '%s\n' "$old $new $ref"; cat; } | "$notch" hooks run reference-transaction
) || exit 1
`
	findProgram = programLine + `%s
	[ -x "$notch" ] || notch=$(command -v notch) || {
		%s || exit 0
		fix="Fix: install notch and run: notch hooks install (or delete notch's block from $0)"
		%s -- %s || {
			echo "notch: this commit changes a plan, and the notch program is gone. $fix" >&2
			exit 1
		}
		echo "notch: the notch program is gone, so nothing was judged. $fix" >&2
		exit 0
	}
`
)

// block is what notch adds to one hook.
type block struct {
	name    Name
	program string // a shell word
	plans   []string
	watch   string // lines of shell
	made    bool   // notch made the whole file
	wraps   bool   // it goes on to a hook that was moved aside
}

func (b block) String() string {
	what, feed, before, after := "this block", "", "", ""
	if b.made {
		what = ownFile
	}
	if b.wraps {
		if b.name == ReferenceTransaction {
			before, feed = "updates=$(cat)\n", `printf '%s\n' "$updates" | `
		}
		after = fmt.Sprintf("kept=\"${0%%/*}/../%s/%s\"\n[ ! -x \"$kept\" ] || %s\"$kept\" \"$@\" || exit\n",
			keptFolder, b.name, feed)
	}
	guard := map[Name]string{
		PreCommit: commitGuard, PreMergeCommit: mergeGuard, PrepareCommitMsg: pickGuard, ReferenceTransaction: refGuard,
	}[b.name]
	guard = strings.NewReplacer("{find}", b.find(), "{feed}", feed, "{watch}", b.watch).Replace(guard)
	return blockStart + ": refuses commits that break a plan's rules. `notch hooks uninstall` removes " + what + ".\n" +
		before + guard + after + blockEnd + "\n"
}

// find sets $notch. With the program gone, a change to a plan is refused, but no pull or gc is stopped half way.
func (b block) find() string {
	unchanged := `git --no-literal-pathspecs diff --cached --quiet`
	if b.name == ReferenceTransaction {
		unchanged = `[ -z "$plain" ] || git --no-literal-pathspecs diff-tree -r --quiet "$old" "$new" 2>/dev/null`
	}
	state := []string{
		"*tasks.md", "*journal/*.ndjson", "*discoveries.ndjson", "*Implementation Logs/*", "*reviews/task-*.md",
	}
	for _, pattern := range b.plans {
		state = append(state, ":(glob)"+pattern)
	}
	inUse := "[ -f notch.toml ]"
	if b.program == linkedProgram {
		// The block is committed, and a clone in which notch was never installed has no link.
		inUse += ` && [ -L ` + linkedProgram + " ]"
	}
	return fmt.Sprintf(findProgram, b.program, inUse, unchanged, shell.Join(state...))
}

// script is a hook's text, cut around notch's block.
type script struct {
	before, block, after string
	// unclosed is true when somebody has deleted the block's last line.
	unclosed bool
}

// parse splits a script around notch's block. Without one, it splits right after the shebang, where no early exit can
// skip a new block.
func parse(text string) script {
	start, at := -1, 0
	for line := range strings.Lines(text) {
		switch {
		case start < 0 && strings.HasPrefix(line, blockStart):
			start = at
		case start >= 0 && strings.TrimSpace(line) == blockEnd:
			return script{before: text[:start], block: text[start : at+len(line)], after: text[at+len(line):]}
		}
		at += len(line)
	}
	cut := 0
	if strings.HasPrefix(text, "#!") {
		cut = strings.IndexByte(text, '\n') + 1
	}
	return script{before: text[:cut], after: text[cut:], unclosed: start >= 0}
}

// isMadeByNotch reports whether notch made the file.
func (s script) isMadeByNotch() bool {
	first, _, _ := strings.Cut(s.block, "\n")
	return strings.Contains(first, ownFile)
}

// holdsOnlyNotch reports whether the file holds nothing but what notch wrote.
func (s script) holdsOnlyNotch() bool {
	return s.isMadeByNotch() && strings.TrimSpace(s.before+s.after) == strings.TrimSpace(shebang)
}

// isShell reports whether the script's interpreter can run a block.
// zsh cannot: it stops at a glob that matches nothing.
func (s script) isShell() bool {
	first, _, ended := strings.Cut(s.before, "\n")
	interpreter, isScript := strings.CutPrefix(first, "#!")
	if !ended || !isScript || strings.HasSuffix(first, "\r") {
		return false
	}
	return slices.ContainsFunc(strings.Fields(interpreter), func(word string) bool {
		return slices.Contains([]string{"sh", "bash", "dash", "ksh"}, path.Base(word))
	})
}

// program returns the path at which the block looks for notch first.
func (s script) program() string {
	_, rest, _ := strings.Cut(s.block, "\n"+programLine)
	word, _, _ := strings.Cut(rest, "\n")
	if quoted, ok := strings.CutPrefix(strings.TrimSpace(word), "'"); ok {
		return strings.ReplaceAll(strings.TrimSuffix(quoted, "'"), `'\''`, "'")
	}
	return word
}

// calls reports whether a script or a manager's configuration runs notch's hook by a line of the user's own.
func calls(text string, name Name) bool {
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(" "+strings.Join(strings.Fields(line), " "), " #")
		if strings.Contains(line, name.command()) {
			return true
		}
	}
	return false
}
