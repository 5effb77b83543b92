/* What is known of system calls by their names, and the arguments that a call's slice gets. */
#ifndef FORMAT_STRACE_FIELDS_H
#define FORMAT_STRACE_FIELDS_H

#include "format/strace/line.h"

#define SYSCALL_CATEGORY "syscall"

enum call_role {
	CALL_CLONES = 1,
	CALL_EXECUTES = 2,
	CALL_TELLS_ID = 4,
	CALL_MAY_RENAME = 8,
	CALL_EXITS = 16,
	CALL_AWAITS_THREAD = 32, /* or a child */
};

/* A set of those. */
unsigned strace_roles_of(struct text name);

/* The first string in some arguments, as strace spells it. `ptr` is NULL for none. */
struct str strace_first_string(struct str arguments);

void strace_add_fields(struct buf *fields, struct text name, const struct strace_ending *ending);

#endif
