#include "report/info/recorder.h"

#include "ev/args.h"

#define LONGEST_WORDS 60

/* Of several, the earliest in the list counts. With no words, the argument's value is those. */
static const struct sign {
	struct text fact, key;
	const char *words;
} signs[] = {
    {TEXT_INIT("schemaVersion"), {0}, "PyTorch's profiler"},
    {TEXT_INIT("chrome_build"), {0}, "Chrome"},
    {TEXT_INIT("system"), TEXT_INIT("tracing_service_version")},
    {TEXT_INIT("node"), TEXT_INIT("process"), "Node"},
    {TEXT_INIT("metadata"), TEXT_INIT("source")},
    {TEXT_INIT("process_uptime_seconds"), {0}, "Chrome"},
    {TEXT_INIT("provider"), TEXT_INIT("name")},
};

/* For those that leave no fact. Another profiler may have recorded the same names. */
static const struct {
	struct text name;
	const char *format, *words;
} telling_names[] = {
    {TEXT_INIT("ExecuteCompiler"), "json", "clang -ftime-trace"},
    {TEXT_INIT("createProgram"), "json", "tsc --generateTrace"},
    {TEXT_INIT("runtime.main"), "pprof", "Go"},
    {TEXT_INIT("runtime.goexit"), "pprof", "Go"},
};

/* What lies between two marks, each of which may be missing. */
static struct text
between(struct text text, struct str start, struct str end)
{
	struct str rest = start.len ? str_find(text_str(text), start) : text_str(text);

	rest = str_after(rest, MIN(start.len, rest.len));
	rest.len -= str_find(rest, end).len;
	return text_trusted(rest);
}

static struct text
value_of(const struct ev *fact, struct text key)
{
	return ev_unquoted(ev_find_field(fact->fields, key));
}

static struct text
machine_in(const struct ev *fact)
{
	if (text_equal(fact->name, TEXT("deviceProperties")))
		return between(fact->fields, STR("\"name\":\""), STR("\""));
	if (text_equal(fact->name, TEXT("host")))
		return value_of(fact, TEXT("name"));
	return text_equal(fact->name, TEXT("system")) ? value_of(fact, TEXT("utsname.sysname"))
						      : TEXT("");
}

/* The fingerprint is "BRAND/PRODUCT/DEVICE:VERSION/...". */
static void
see_machine(struct recorder *recorder, const struct ev *fact)
{
	struct text build = text_equal(fact->name, TEXT("system"))
	    ? value_of(fact, TEXT("android_build_fingerprint"))
	    : TEXT("");
	struct text words = build.len ? between(build, STR(":"), STR("/")) : machine_in(fact);

	if (words.len && words.len <= LONGEST_WORDS) {
		buf_add(&recorder->machine, build.len ? STR("Android ") : STR(""));
		text_add(&recorder->machine, words);
	}
}

void
recorder_see_fact(struct recorder *recorder, const struct ev *fact)
{
	if (!recorder->machine.len)
		see_machine(recorder, fact);
	for (size_t i = 0; i < (recorder->sign ? recorder->sign - 1 : COUNT_OF(signs)); i++) {
		if (!text_equal(fact->name, signs[i].fact))
			continue;

		struct text value = signs[i].key.len ? value_of(fact, signs[i].key) : fact->name;
		if (!value.len || (!signs[i].words && value.len > LONGEST_WORDS))
			continue;
		recorder->sign = i + 1;
		recorder->program.len = 0;
		buf_add(&recorder->program,
		    signs[i].words ? str_from(signs[i].words)
				   : text_str(between(value, STR(""), STR(" ("))));
	}
}

void
recorder_describe(struct recorder *recorder, const struct format *format,
    bool has(void *context, struct text name), void *context, struct buf *to)
{
	for (size_t i = 0; i < COUNT_OF(telling_names) && !recorder->program.len; i++) {
		if (format == format_named(telling_names[i].format) &&
		    has(context, telling_names[i].name))
			buf_add(&recorder->program, str_from(telling_names[i].words));
	}
	if (recorder->program.len)
		buf_printf(to, "by %.*s", STR_ARG(buf_str(&recorder->program)));
	if (recorder->machine.len)
		buf_printf(to, "%son %.*s", recorder->program.len ? " " : "",
		    STR_ARG(buf_str(&recorder->machine)));
}
