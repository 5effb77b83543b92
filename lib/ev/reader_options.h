/* What the user asks of a decoder, of whichever format. The zero value is the defaults. */
#ifndef EV_READER_OPTIONS_H
#define EV_READER_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>

#define READER_OPTIONS 16

/* The table of formats says which decoder heeds which. */
struct reader_options {
	const char *symbol_folder; /* searched before this machine's own paths */
	bool keeps_mangled; /* names */
	bool keeps_all; /* events and arguments that have no meaning here, or that are hidden */
	bool flows;
	bool op_names; /* each op gets its framework name and scope */
	bool sources; /* as if the sink needed source lines and libraries */
	bool as_xla; /* values become strings, and no duration is 0 */
	const char *type; /* of the value to weigh samples by; NULL for the profile's default */
	const char *unit; /* of weights that have none; NULL for samples */
	const char *process, *track; /* ids or labels, for a profile that has none */

	/* The long names of those that were given, in any slots. */
	const char *given[READER_OPTIONS];
	bool may_not_apply; /* an input that ignores one of them is read, with a warning */

	/* These two are for decoders to set. */
	bool embedded; /* in another trace, whose reader keeps the clock and the position */
	bool keeps_hidden_arguments;
};

#endif
