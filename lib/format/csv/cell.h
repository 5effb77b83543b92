/* One cell of a CSV file, as in RFC 4180. */
#ifndef FORMAT_CSV_CELL_H
#define FORMAT_CSV_CELL_H

#include "ev/text.h"

enum csv_reader { CSV_FOR_SPREADSHEETS, CSV_FOR_PROGRAMS };

/*
 * Appends a text, in quotes if it needs them. Tabs, line ends and backslashes become themselves,
 * while other control characters, and bytes that are not UTF-8, stay as \xNN. For spreadsheets,
 * text that would run as a formula gets an apostrophe in front, and so does text that has one.
 */
void csv_add_text(struct buf *to, struct text text, enum csv_reader reader);

#endif
