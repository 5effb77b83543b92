/* An Android device's packages, system properties and screen. */

#include "format/pftrace/android/android.pb-c.h"
#include "format/pftrace/read/payloads.h"

#define TRACED_PROPERTY "debug.tracing."

static void
add_package(struct pf_reader *reader, const Pf__Package *package)
{
	struct text name = text_of(&reader->name, str_from_binary(package->name));
	struct buf *fields = &reader->fields;

	pf_tasks_add_package(&reader->tracks.tasks, package->uid, name);
	ev_add_literal(fields, name, TEXT("{\"uid\":"));
	text_add_uint(fields, package->uid);
	text_add(fields, TEXT(",\"version_code\":"));
	text_add_int(fields, package->version_code);
	text_add(fields,
	    package->debuggable ? TEXT(",\"debuggable\":true") : TEXT(",\"debuggable\":false"));
	text_add(fields,
	    package->profileable_from_shell ? TEXT(",\"profileable\":true}")
					    : TEXT(",\"profileable\":false}"));
}

void
pf_read_packages(struct pf_reader *reader, const void *message)
{
	const Pf__Packages *list = message;

	for (size_t i = 0; i < list->n_packages; i++)
		add_package(reader, list->packages[i]);
	pf_put_fact(reader, TEXT("packages"));
	if (list->parse_error || list->read_error)
		diag_warn(reader->diag, "pftrace.package_losses",
		    "the profiler could not read all of the list of packages");
}

/* A number is a counter's value, and anything else an instant. */
static void
put_property(struct pf_reader *reader, const Pf__Property *property)
{
	struct str key = str_from_binary(property->name);
	struct str value = str_from_binary(property->value);
	struct text name = text_of(&reader->name,
	    str_after(key, str_starts(key, STR(TRACED_PROPERTY)) ? strlen(TRACED_PROPERTY) : 0));
	int64_t number;

	if (text_equal(name, TEXT("screen_state")))
		name = TEXT("ScreenState");
	if (parse_int(value, &number)) {
		pf_put_counter(reader, pf_at_system(reader), name, pf_integer(number), TEXT(""));
		return;
	}
	reader->fields.len = 0;
	ev_add_string(&reader->fields, TEXT("value"), value);
	pf_put_event(reader, pf_at_place(reader, TEXT(SYSTEM_PROCESS), TEXT("Properties")),
	    EV_INSTANT, name);
}

void
pf_read_properties(struct pf_reader *reader, const void *message)
{
	const Pf__Properties *properties = message;

	for (size_t i = 0; i < properties->n_values; i++)
		put_property(reader, properties->values[i]);
}

void
pf_read_display_state(struct pf_reader *reader, const void *message)
{
	const Pf__DisplayState *state = message;

	if (state->has_display_state)
		pf_put_counter(reader, pf_at_system(reader), TEXT("ScreenState"),
		    pf_integer(state->display_state), TEXT(""));
	if (state->has_brightness)
		pf_put_counter(reader, pf_at_system(reader), TEXT("ScreenBrightness"),
		    pf_real(state->brightness), TEXT(""));
}
