/* The values that options take. */
#ifndef CLI_OPTION_VALUES_H
#define CLI_OPTION_VALUES_H

/* Stores an option's value at `into`. Returns NULL, or what was expected instead. */
typedef const char *cli_parser(const char *text, void *into);

cli_parser cli_string; /* const char *, and not empty */
cli_parser cli_uint; /* uint64_t */
cli_parser cli_count; /* the same, and not 0 */
cli_parser cli_size; /* size_t, from "64M" */
cli_parser cli_budget; /* the same, and enough to sort in */
cli_parser cli_time; /* ev_time, from "-1.5s" */
cli_parser cli_duration; /* the same, and not negative */
cli_parser cli_length; /* the same, and not 0 */

#endif
