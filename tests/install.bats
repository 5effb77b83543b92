#!/usr/bin/env bats
# The ways to get the programs out of the checkout.

load support/common
load support/screen

# The main pipelines, with only the programs under the prefix $1.
assert_works_from() {
	assert_equal "$("$1/bin/xplane2ev" "$FIXTURES/train.xplane.pb" | "$1/bin/ev2json" | grep -c '"ph":"X"')" 30
	assert_equal "$("$1/bin/fxt2ev" "$FIXTURES/calls.fxt" | "$1/bin/ev2json" | grep -c '"ph":"X"')" 12
	needs man
	for page in fxt2ev ev evtools evtools-bench; do
		assert_regex "$(MANPATH=$1/share/man man -w "$page")" "^$1/share/man/"
	done
}

@test "install puts everything under DESTDIR and PREFIX, and uninstall takes it away" {
	make_here install DESTDIR="$PWD/a stage" PREFIX=/opt/ev
	assert_equal "$(ls 'a stage/opt/ev/bin')" "$(cd "$ROOT/cmd" && printf '%s\n' evtools *.c | sed 's/\.c$//' | sort)"
	assert [ -f 'a stage/opt/ev/include/evtools.mk' ]
	assert_works_from "$PWD/a stage/opt/ev"
	make_here uninstall DESTDIR="$PWD/a stage" PREFIX=/opt/ev
	assert_equal "$(find 'a stage' ! -type d)" ''
}

@test "the Debian package holds working programs and pages" {
	needs dpkg-deb dpkg-shlibdeps
	make_here deb
	dpkg-deb --field built/evtools_*.deb Depends | grep libzstd
	dpkg-deb --extract built/evtools_*.deb unpacked
	assert_works_from "$PWD/unpacked/usr"
}

# The objects are reused, to save time. .ci/run builds the tarball from nothing.
@test "the tarball has every source, and installs by itself" {
	make_here dist
	tar -xzf built/evtools-*.tar.gz
	for folder in cmd lib; do diff -r "$ROOT/$folder" evtools-*/$folder; done
	make -s -C evtools-* BUILD="$PWD/built" PREFIX="$PWD/prefix" install
	assert_works_from "$PWD/prefix"
}

@test "static programs run where there is nothing else" {
	make_here static
	chroot / true 2>/dev/null || skip 'chroot needs root'
	mkdir -p empty/var/tmp
	assert [ "$(wc -c <built/static/bin/evtools)" -lt $((8 << 20)) ]
	cp built/static/bin/{any2ev,evtools} empty
	chroot empty /evtools --link
	gzip <"$FIXTURES/train.xplane.pb" | TMPDIR='' chroot empty /any2ev | chroot empty /ev2json -o out.json.zst
	assert_equal "$(json2ev empty/out.json.zst | grep -c ^X)" 30
}

@test "the static evview draws on a host that has only terminfo" {
	make_here static
	chroot / true 2>/dev/null || skip 'chroot needs root'
	mkdir -p empty/var/tmp empty/lib/terminfo/s
	cp built/static/bin/evview "$FIXTURES/before.ev" empty
	cp "$(find /lib/terminfo /usr/share/terminfo -name screen-256color 2>/dev/null | sed -n 1p)" empty/lib/terminfo/s
	on_screen 'TERM=screen-256color LC_ALL=en_GB.UTF-8 chroot empty /evview before.ev'
	sees '^. shop'
	press Down
	sees 'path /cart'
	press q
	assert_ends 0
}
