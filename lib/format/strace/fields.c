#include "format/strace/fields.h"

#include "ev/fields.h"

unsigned
strace_roles_of(struct text name)
{
	static const struct {
		struct text name;
		unsigned roles;
	} calls[] = {
	    {TEXT_INIT("clone"), CALL_CLONES},
	    {TEXT_INIT("clone3"), CALL_CLONES},
	    {TEXT_INIT("fork"), CALL_CLONES},
	    {TEXT_INIT("vfork"), CALL_CLONES | CALL_AWAITS_THREAD},
	    {TEXT_INIT("execve"), CALL_EXECUTES},
	    {TEXT_INIT("execveat"), CALL_EXECUTES},
	    {TEXT_INIT("set_tid_address"), CALL_TELLS_ID},
	    {TEXT_INIT("gettid"), CALL_TELLS_ID},
	    {TEXT_INIT("prctl"), CALL_MAY_RENAME},
	    {TEXT_INIT("exit"), CALL_EXITS},
	    {TEXT_INIT("exit_group"), CALL_EXITS},
	    {TEXT_INIT("wait4"), CALL_AWAITS_THREAD},
	    {TEXT_INIT("waitid"), CALL_AWAITS_THREAD},
	    {TEXT_INIT("waitpid"), CALL_AWAITS_THREAD},
	    {TEXT_INIT("rt_sigsuspend"), CALL_AWAITS_THREAD},
	    {TEXT_INIT("futex"), CALL_AWAITS_THREAD},
	    {TEXT_INIT("futex_time64"), CALL_AWAITS_THREAD},
	    {TEXT_INIT("futex_wait"), CALL_AWAITS_THREAD},
	    {TEXT_INIT("futex_waitv"), CALL_AWAITS_THREAD},
	};

	/* Unrolled, this is a few comparisons with constants. */
#pragma GCC unroll 32
	for (size_t i = 0; i < COUNT_OF(calls); i++) {
		if (str_equal(text_str(calls[i].name), text_str(name)))
			return calls[i].roles;
	}
	return 0;
}

struct str
strace_first_string(struct str arguments)
{
	struct str rest = str_find(arguments, STR("\""));

	for (size_t i = 1; i < rest.len; i++) {
		if (rest.ptr[i] == '"')
			return (struct str){rest.ptr + 1, i - 1};
		i += rest.ptr[i] == '\\';
	}
	return (struct str){0};
}

/* As in "3</etc/passwd>, " or "4<TCP:[127.0.0.1:80->127.0.0.1:5000]>", which -y and -yy give. */
static struct str
take_descriptor(struct str *arguments)
{
	size_t len = str_starts(*arguments, STR("AT_FDCWD")) ? strlen("AT_FDCWD")
							     : str_digits(*arguments).len;

	*arguments = str_after(*arguments, len);
	if (!len || !str_starts(*arguments, STR("<")))
		return STR("");

	struct str rest = str_find(*arguments, STR(">, "));
	struct str path =
	    str_between(arguments->ptr + 1, arguments->ptr + arguments->len - rest.len);
	*arguments = str_after(*arguments, MIN(path.len + 2, arguments->len));
	return rest.len ? path : str_without(path, STR(">"));
}

/* Whether its first string is a path that starts from the folder of a descriptor. */
static bool
takes_folder(struct str name)
{
	return str_ends(str_without_digits(name), STR("at")) || str_equal(name, STR("statx"));
}

/* The file that a call is about, if its arguments tell. */
static struct str
path_in(struct text name, struct str arguments)
{
	if (str_starts(arguments, STR("\"")))
		return strace_first_string(arguments);

	struct str file = take_descriptor(&arguments);
	struct str path = str_starts(arguments, STR(", \"")) && takes_folder(text_str(name))
	    ? strace_first_string(arguments)
	    : STR("");
	return path.len ? path : file;
}

static struct str
first_word(struct str text)
{
	return (struct str){text.ptr, text.len - str_find(text, STR(" ")).len};
}

/* A result is a number or "?", and then any of: a file from -y, an error, and words in brackets. */
static void
add_result(struct buf *fields, struct str result)
{
	struct str number = first_word(result);
	struct str rest = str_trim_start(str_after(result, number.len));
	int64_t value;
	uint64_t address;

	number.len -= str_find(number, STR("<")).len;

	bool is_octal = number.len > 1 && number.ptr[0] == '0'; /* as from umask */
	if (!is_octal && parse_int(number, &value))
		ev_add_int(fields, TEXT("result"), value);
	else if (parse_hex(number, &address))
		ev_add_address(fields, TEXT("result"), address);
	else if (!str_equal(number, STR("?")))
		ev_add_string(fields, TEXT("result"), number);
	if (str_starts(result, STR("-1 E")) || str_starts(result, STR("? E")))
		ev_add_string(fields, TEXT("error"), first_word(rest));
	else if (number.len < result.len)
		ev_add_string(
		    fields, TEXT("detail"), str_trim_start(str_after(result, number.len)));
}

void
strace_add_fields(struct buf *fields, struct text name, const struct strace_ending *ending)
{
	struct str path = path_in(name, ending->arguments);

	if (ending->arguments.len)
		ev_add_string(fields, TEXT("args"), ending->arguments);
	if (path.len)
		ev_add_string(fields, TEXT("path"), path);
	if (ending->result.len)
		add_result(fields, ending->result);
}
