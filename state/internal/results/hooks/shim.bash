# Stands first on PATH under a program's name, and runs the real one with what makes it name each test.
# It reaches a runner that a script calls, also where the script has replaced the variable that holds a hook.
program=${0##*/}
hooks=${0%/bin/*}
args=("$@")

# has reports whether an argument matches one of the patterns.
has() {
	local arg pattern
	for arg in "${args[@]}"; do
		for pattern; do
			[[ $arg == $pattern ]] && return
		done
	done
	return 1
}

# insert adds arguments before the one at an index.
insert() { args=("${args[@]:0:$1}" "${@:2}" "${args[@]:$1}"); }

drop() {
	local arg kept=()
	for arg in "${args[@]}"; do
		[[ " $* " == *" $arg "* && -n $arg ]] || kept+=("$arg")
	done
	args=("${kept[@]}")
}

# unhook leaves the program, and so the tests, the user's own PATH.
unhook() { PATH=$own_path; }

# begin makes an empty report. One that stays empty is of a runner that never finished.
begin() {
	report=$hooks/reports/$$-$RANDOM.$1
	: >"$report"
}

# without_test_flags takes the two flags out again where a Makefile has passed $(GOFLAGS) as arguments.
without_test_flags() {
	local at
	for ((at = $1; at < ${#args[@]}; at++)); do
		[[ ${args[at]} == -- || ${args[at]} == .* || ${args[at]} == *.go ]] && return
		if [[ "${args[*]:at:2}" == "-v -count=1" ]]; then
			args=("${args[@]:0:at}" "${args[@]:at+2}")
			return
		fi
	done
}

# narrow_packages spares go the linking of packages with no test to run. The list opens with the tree's root.
narrow_packages() {
	local line lines=() at
	[[ -e $hooks/only-go-packages ]] || return
	while IFS= read -r line; do
		lines+=("$line")
	done <"$hooks/only-go-packages"
	[[ . -ef ${lines[0]} ]] || return
	for at in "${!args[@]}"; do
		if [[ ${args[at]} == ./... ]]; then
			args=("${args[@]:0:at}" "${lines[@]:1}" "${args[@]:at+1}")
			return
		fi
	done
}

hook_go() {
	local at=0
	[[ ${args[at]} == -C ]] && at=2
	local verb=${args[at]}
	# What go runs may be a tool that runs the tests.
	[[ $verb == run || $verb == tool ]] && GOFLAGS=${GOFLAGS/-v -count=1/-count=1}
	GOFLAGS=${GOFLAGS/-v -count=1/}
	GOFLAGS=${GOFLAGS# }
	[[ -z $GOFLAGS ]] && unset GOFLAGS
	if [[ $verb != test ]]; then
		without_test_flags $((at + 1))
		return
	fi
	unhook
	has -c -list '-list=*' -v=false && return
	at=$((at + 1))
	[[ ${args[at]} == -C ]] && at=$((at + 2))
	[[ ${args[at]} == -C=* ]] && at=$((at + 1))
	drop -failfast
	# Beside -json, -v turns off the marks that tell go's own lines from a test's.
	if has -json --json -json=true; then drop -v; else insert $at -v; fi
	[[ $GOFLAGS == *-count=* ]] || insert $at -count=1
	if [[ -e $hooks/only-go && $GOFLAGS != *-run=* ]] && ! has -run '-run=*' '--run*'; then
		insert $at "-run=$(<"$hooks/only-go")"
		: >"$hooks/narrowed"
		has -C '-C=*' || narrow_packages
	fi
	[[ /dev/fd/1 -ef /dev/fd/2 ]] && : >"$hooks/verbose-go"
}

# names_tests reports whether an argument from that index on is no flag, and so may be a filter of the user's.
names_tests() {
	local arg
	for arg in "${args[@]:$1}"; do
		[[ $arg == -* && $arg != -- ]] || return 0
	done
	return 1
}

hook_cargo() {
	local at=0 name
	[[ ${args[0]} == +* ]] && at=1
	case "${args[*]:at:2} " in
	"test "*) at=$((at + 1)) ;;
	"nextest run ")
		at=$((at + 2))
		: >"$hooks/nextest"
		;;
	*) return ;;
	esac
	unhook
	drop -q --quiet
	has '--*fail-fast' '--max-fail*' --no-run || insert $at --no-fail-fast
	[[ -e $hooks/only-cargo ]] && ! names_tests $at || return
	if [[ ${args[at - 1]} == test ]]; then
		# rustdoc would read every crate, and no doc test has a name that can be asked for.
		has --lib '--bin*' '--test*' '--example*' '--bench*' --doc --all-targets || args+=(--tests)
		args+=(--)
	fi
	while read -r name; do
		args+=("$name")
	done <"$hooks/only-cargo"
	: >"$hooks/narrowed"
}

hook_node() {
	[[ $NODE_OPTIONS == *"$hooks"* ]] || export NODE_OPTIONS="--require \"$hooks/preload.cjs\" $NODE_OPTIONS"
	has --test || return
	local version named="$* $NODE_OPTIONS"
	version=$("$real" --version)
	version=${version#v}
	version=${version%%.*}
	[[ $version -ge 20 ]] || return
	# Each reporter needs a destination once there are two.
	if [[ $named != *--test-reporter* ]]; then
		[[ $version -ge 23 ]] && insert 0 --test-reporter=spec || insert 0 --test-reporter=tap
	fi
	[[ $named == *--test-reporter-destination* ]] || insert 0 --test-reporter-destination=stdout
	insert 0 "--test-reporter=$hooks/node.cjs" --test-reporter-destination=stderr
}

hook_python() {
	[[ :$PYTHONPATH: == *":$hooks/python:"* ]] || export PYTHONPATH=$hooks/python${PYTHONPATH:+:$PYTHONPATH}
}

hook_bun() {
	[[ ${args[0]} == test ]] || return
	unhook
	has '--reporter*' --help && return
	begin bun
	insert 1 --reporter=junit "--reporter-outfile=$report"
	[[ -e $hooks/only-lines ]] && ! names_tests 1 || return
	local file here
	here=$(pwd -P)
	while IFS= read -r file; do
		[[ $file == "$here"/[!-]* ]] || continue
		args+=("${file#"$here"/}")
		: >"$hooks/narrowed"
	done <"$hooks/only-lines"
}

hook_deno() {
	[[ ${args[0]} == test ]] || return
	unhook
	has '--junit-path*' --help --no-run && return
	begin deno
	insert 1 "--junit-path=$report"
}

hook_phpunit() {
	unhook
	has '--log-junit*' --version --help '--list-*' && return
	begin phpunit
	insert "$1" --log-junit "$report"
	[[ -e $hooks/only-phpunit ]] && ! has '--filter*' || return
	insert "$1" --filter "$(<"$hooks/only-phpunit")"
	: >"$hooks/narrowed"
}

hook_php() {
	local at
	for at in "${!args[@]}"; do
		if [[ ${args[at]##*/} == phpunit || ${args[at]##*/} == phpunit.phar ]]; then
			hook_phpunit $((at + 1))
			return
		fi
	done
}

hook_ctest() {
	unhook
	has --output-junit --version --help -N '--show-only*' -S --build-and-test && return
	begin ctest
	insert 0 --output-junit "$report"
	[[ -e $hooks/only-ctest ]] && ! has '-[RIU]*' '--tests-*' --union '--preset*' || return
	insert 0 -R "$(<"$hooks/only-ctest")"
	: >"$hooks/narrowed"
}

own_path=:$PATH:
own_path=${own_path//":$hooks/bin:"/:}
own_path=${own_path#:}
own_path=${own_path%:}
real=$(PATH=$own_path type -P "$program") || {
	echo "bash: $program: command not found" >&2
	exit 127
}
# A version manager's own shim may look along PATH, and find this one again.
if [[ $NOTCH_SHIM == "$$ $program" ]]; then
	unhook
	exec "$real" "$@"
fi
export NOTCH_SHIM="$$ $program"

case $program in
python | python3 | pytest | uv | poetry) hook_python ;;
phpunit) hook_phpunit 0 ;;
gradle) insert 0 --init-script "$hooks/uncached.gradle" ;;
*) "hook_$program" "$@" ;;
esac
exec "$real" "${args[@]}"
