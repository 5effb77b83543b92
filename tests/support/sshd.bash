# A real sshd on loopback with throwaway keys. Each host is a folder under hosts/ with the fixtures,
# and `ssh` and `scp` on the PATH know only these hosts.

write_ssh_config() {
	local host
	for host in "${@:2}"; do
		mkdir -p "hosts/$host"
		cp "$FIXTURES"/*.* "hosts/$host"
		printf 'Host %s\n\tSetEnv TEST_HOST=%s\n' "$host" "$host"
	done >ssh/config
	cat >>ssh/config <<-END
		Host *
		HostName 127.0.0.1
		Port $1
		IdentityFile $PWD/ssh/user
		IdentitiesOnly yes
		HostKeyAlias test
		UserKnownHostsFile $PWD/ssh/known
		BatchMode yes
	END
}

start_sshd() {
	local sshd tool port
	needs ssh scp ssh-keygen
	sshd=$(PATH=$PATH:/usr/sbin command -v sshd) || skip 'sshd is not installed'
	[ "$(id -u)" != 0 ] || mkdir -p /run/sshd
	port=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')

	mkdir -p ssh/bin
	ssh-keygen -q -t ed25519 -N '' -f ssh/host
	ssh-keygen -q -t ed25519 -N '' -f ssh/user
	echo "test $(cat ssh/host.pub)" >ssh/known
	write_ssh_config "$port" "$@"
	cat >ssh/sshd_config <<-END
		ListenAddress 127.0.0.1:$port
		HostKey $PWD/ssh/host
		AuthorizedKeysFile $PWD/ssh/user.pub
		PidFile $PWD/ssh/pid
		StrictModes no
		PasswordAuthentication no
		AcceptEnv TEST_HOST
		ForceCommand cd "$PWD/hosts/\$TEST_HOST" && eval "\$SSH_ORIGINAL_COMMAND"
	END
	# With -O, scp runs a command as ssh does, and so lands in the host's folder.
	for tool in ssh 'scp -O'; do
		printf '#!/bin/sh\nexec %s %s -F "%s" "$@"\n' "$(command -v "${tool% *}")" "${tool:3}" \
			"$PWD/ssh/config" >"ssh/bin/${tool% *}"
	done
	chmod +x ssh/bin/*
	PATH=$PWD/ssh/bin:$PATH
	"$sshd" -f "$PWD/ssh/sshd_config" -E "$PWD/ssh/log" 3>&-
	await test -s ssh/pid || fail "sshd did not start: $(cat ssh/log)"
}

stop_sshd() {
	[ ! -s "$BATS_TEST_TMPDIR/ssh/pid" ] || kill "$(cat "$BATS_TEST_TMPDIR/ssh/pid")"
}
