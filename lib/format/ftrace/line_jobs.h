/* Jobs that parse the usual lines of ftrace's text ahead of the reader, which then plays them. */
#ifndef FORMAT_FTRACE_LINE_JOBS_H
#define FORMAT_FTRACE_LINE_JOBS_H

#include "format/ftrace/reader.h"

/*
 * Reads whole lines for as long as many come without a wait, and counts them in *line_count. The
 * reader must have seen an event.
 */
void ftrace_read_in_jobs(struct ftrace_reader *reader, struct input *in, uint64_t *line_count);

#endif
