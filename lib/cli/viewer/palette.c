#include "cli/viewer/palette.h"

#include <curses.h>

#include "view/text/canvas.h"

#define DEFAULT (-1)
#define MANY_COLOURS 256
#define TRUE_BLACK 16

/* Of 256 colours, and of 8. Black text can be read on each, and each shows on black and on white.
 */
static const short hues[HUES][2] = {{110, COLOR_CYAN}, {150, COLOR_GREEN}, {180, COLOR_YELLOW},
    {182, COLOR_MAGENTA}, {174, COLOR_MAGENTA}, {73, COLOR_CYAN}, {143, COLOR_YELLOW},
    {146, COLOR_CYAN}, {216, COLOR_YELLOW}, {108, COLOR_GREEN}, {111, COLOR_CYAN},
    {175, COLOR_MAGENTA}, [HUE_RUNNING] = {71, COLOR_GREEN}, [HUE_RUNNABLE] = {179, COLOR_YELLOW},
    [HUE_BLOCKED] = {167, COLOR_RED}, [HUE_LOSS] = {196, COLOR_RED},
    [HUE_COUNTER] = {67, COLOR_CYAN}, [HUE_PASSED_OVER] = {244, COLOR_WHITE}};

static const struct {
	short text[2], ground[2];
	attr_t attributes, without_colour;
} inks[INK_SOLID] = {
    [INK_PLAIN] = {{DEFAULT, DEFAULT}, {DEFAULT, DEFAULT}},
    [INK_FAINT] = {{244, DEFAULT}, {DEFAULT, DEFAULT}},
    [INK_STRONG] = {{DEFAULT, DEFAULT}, {DEFAULT, DEFAULT}, A_BOLD, A_BOLD},
    [INK_ACCENT] = {{32, COLOR_CYAN}, {DEFAULT, DEFAULT}, A_BOLD, A_BOLD},
    [INK_WARNING] = {{231, COLOR_WHITE}, {124, COLOR_RED}, A_BOLD, A_BOLD | A_REVERSE},
    [INK_BANNER] = {{253, COLOR_WHITE}, {238, COLOR_BLUE}, 0, A_REVERSE},
    [INK_CURSOR] = {{231, COLOR_BLACK}, {24, COLOR_WHITE}, 0, A_REVERSE},
    [INK_CHOSEN] = {{TRUE_BLACK, COLOR_WHITE}, {226, COLOR_BLUE}, A_BOLD, A_BOLD | A_REVERSE},
};

/* An ink's pair of colours has its number, and 0 is the terminal's own. */
bool
palette_start(void)
{
	if (!has_colors() || start_color() == ERR || COLORS < 8 || COLOR_PAIRS < INKS)
		return false;

	bool is_plain = COLORS < MANY_COLOURS;
	use_default_colors();
	for (int ink = 1; ink < INK_SOLID; ink++)
		init_pair((short)ink, inks[ink].text[is_plain], inks[ink].ground[is_plain]);
	for (int hue = 0; hue < HUES; hue++) {
		init_pair((short)(INK_SOLID + hue), is_plain ? COLOR_BLACK : TRUE_BLACK,
		    hues[hue][is_plain]);
		init_pair((short)(INK_SHADE + hue), hues[hue][is_plain], DEFAULT);
	}
	return true;
}

struct look
palette_look(unsigned ink, bool has_colour)
{
	if (!has_colour)
		return (struct look){ink < INK_SOLID ? inks[ink].without_colour : 0};
	return (struct look){ink < INK_SOLID ? inks[ink].attributes : 0, (short)ink};
}
