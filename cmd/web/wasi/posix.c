#include "posix.h"

#include <fcntl.h>

/* Its one caller removes the name at once, and no other program shares the folder. */
int
mkstemp(char *pattern) /* NOLINT(readability-non-const-parameter) */
{
	return open(pattern, O_RDWR | O_CREAT | O_EXCL);
}

/* Debian builds clang's 128-bit arithmetic with a stack protector, and its C library has none. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
unsigned long __stack_chk_guard = 0xff0a0000;
_Noreturn void __stack_chk_fail(void);

void
__stack_chk_fail(void)
{
	__builtin_trap();
}
/* NOLINTEND(bugprone-reserved-identifier) */
