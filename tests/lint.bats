#!/usr/bin/env bats
# The project's own checks in scripts/lint fail when they should.

load support/common

# Prints a C function: its type, its name and its body.
c_function() {
	printf '%s\n%s(void)\n{\n\t%s\n}\n' "$@"
}

@test "a function that no program reaches is named, even if it is inline or called by an unused one" {
	{
		c_function 'static inline int' inline_used 'return 1;'
		echo 'int spare(void);'
		echo '#define CALL() through_macro()'
	} >a.h
	{
		c_function 'static int' in_table 'return inline_used();'
		c_function int through_macro 'return 2;'
		echo 'int (*const table[])(void) = {in_table};'
		c_function int main 'return CALL() + x.spare; /* spare() */'
	} >a.c
	run -0 "$ROOT/scripts/unused-functions" a.h a.c

	c_function 'static inline int' inline_spare 'return 3;' >>a.h
	{
		c_function 'static int' in_table 'return 4;'
		c_function int spare 'return in_table() + spare();'
	} >b.c
	run -1 "$ROOT/scripts/unused-functions" a.h a.c b.c
	assert_output 'a.h:9: no program uses inline_spare()
b.c:2: no program uses in_table()
b.c:7: no program uses spare()'
}

@test "a count that the manual does not explain is named, and so is one that nothing counts" {
	printf '.It Li %s\n' a.given a.passed 'a.kinds. Ns Ar kind' >page
	echo 'diag_warn(diag, "a.given", "why"); skip(in, "a.passed"); name("a.kinds.%s");' >a.c
	run -0 "$ROOT/scripts/count-names" page a.c

	echo '.It Li a.gone' >>page
	printf '%s\n' 'diag_damage(diag,' '"b.new", "why"); skip(in, "a.new");' >>a.c
	run -1 "$ROOT/scripts/count-names" page a.c
	assert_output 'page: a.new is not explained
page: b.new is not explained
page: nothing counts a.gone'
}
