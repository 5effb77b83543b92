#include "format/ftrace/ftrace.h"

/* As in "bash-1977 [000] ...1 17284.993652: sched_switch: ". */
static bool
is_event(struct str line)
{
	for (size_t i = 0; i + 2 < line.len; i++) {
		if (line.ptr[i] != '-')
			continue;

		struct str rest = str_after(line, i + 1);
		size_t pid = str_digits(rest).len;
		const char *cpu = memchr(rest.ptr, '[', rest.len);
		if (pid && cpu && rest.ptr[pid] == ' ' && cpu + 1 < rest.ptr + rest.len &&
		    is_digit(cpu[1]) && memchr(cpu, ':', (size_t)(rest.ptr + rest.len - cpu)))
			return !memchr(line.ptr, '\t', (size_t)(cpu - line.ptr));
	}
	return false;
}

enum evidence
ftrace_probe(struct input *in)
{
	size_t next = probe_text_start(in);
	bool has_header = probe_has(in, next, STR("# tracer: "));
	struct str line;

	if (probe_has(in, next, STR("#ev\t")))
		return EVIDENCE_NONE;
	while (probe_data_line(in, &next, &line)) {
		if (is_event(line))
			return EVIDENCE_STRONG;
		if (!str_starts(line, STR("cpus=")) && !str_starts(line, STR("version = ")) &&
		    !str_starts(line, STR("CPU ")) && !str_equal(line, STR("TRACE:")))
			break;
	}
	return has_header ? EVIDENCE_FAIR : EVIDENCE_NONE;
}
