/* How each ink of a canvas looks in the terminal. */
#ifndef CLI_VIEWER_PALETTE_H
#define CLI_VIEWER_PALETTE_H

#include <stdbool.h>

/* Once ncurses has a screen. Whether that has colours. */
bool palette_start(void);

struct look {
	unsigned long attributes;
	short pair;
};

struct look palette_look(unsigned ink, bool has_colour);

#endif
