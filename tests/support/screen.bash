# A terminal for evview: a tmux of the test's own. What is typed takes effect later, so tests await it.

in_tmux() {
	tmux -u -f /dev/null -S "$SOCKET_FOLDER/socket" "$@"
}

teardown() {
	[ -n "${SOCKET_FOLDER:-}" ] || return 0
	in_tmux kill-server 2>/dev/null || true
	rm -rf "$SOCKET_FOLDER"
}

# Runs the shell command $1 on 80 by 24. Afterwards "status" and "modes" say how it left things.
on_screen() {
	teardown
	rm -f status
	SOCKET_FOLDER=$(mktemp -d /tmp/tmux.XXXXXX) # the path of a socket must be short
	in_tmux new-session -d -x 80 -y 24 \
		"tmux set status off; echo before; stty -g >modes; export TERM=screen; $1; s=\$?; stty -g >>modes; echo \$s >status; exec cat" 3>&-
	await is_sized 80 24
}

is_sized() {
	[ "$(in_tmux display -p '#{pane_width} #{pane_height}')" = "$1 $2" ]
}

screen() {
	in_tmux capture-pane -p
}

is_shown() {
	screen | grep -E -e "$1" >/dev/null
}

is_hidden() {
	! is_shown "$1"
}

sees() {
	await is_shown "$1" || fail "$(screen)"
}

loses() {
	await is_hidden "$1" || fail "$(screen)"
}

press() {
	in_tmux send-keys "$@"
}

# A report of the mouse: a button's code, the column and the line from 1, and M or for a release m.
mouse() {
	press -l $'\033'"[<$1;$2;$3${4:-M}"
}

click() {
	mouse 0 "$1" "$2"
	mouse 0 "$1" "$2" m
}

# The command has ended with this status, and has left the terminal as it found it.
assert_ends() {
	await test -s status
	assert_equal "$(cat status)" "$1"
	assert_equal "$(uniq modes | wc -l)" 1
	await has_flags '0 1 0 0'
	sees '^before$'
}

has_flags() {
	[ "$(in_tmux display -p '#{alternate_on} #{cursor_flag} #{mouse_any_flag} #{keypad_flag}')" = "$1" ]
}
