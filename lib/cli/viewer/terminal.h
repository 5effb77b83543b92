/* The one terminal of a process, through ncurses. However the process ends, it is left as it was.
 */
#ifndef CLI_VIEWER_TERMINAL_H
#define CLI_VIEWER_TERMINAL_H

#include "view/text/canvas.h"

/* Whether standard output is a terminal that can be drawn on, with a keyboard. */
bool terminal_is_there(void);

/* Whether the user's locale says so, be it installed here or not. */
bool terminal_speaks_utf8(void);

/* False with the run failed. It tells the canvas what the terminal cannot show. */
MUST_USE bool terminal_open(struct canvas *canvas);
void terminal_close(void);

/* For a child process, whose end must leave the terminal alone. */
void terminal_disown(void);

/* Stops the process, as Ctrl-Z would, until it is continued. */
void terminal_suspend(void);

/* Blanks the canvas at the terminal's size. */
void terminal_start_frame(struct canvas *canvas);
void terminal_show(const struct canvas *canvas);

/* To wait for keys with. */
int terminal_keyboard(void);

enum mouse_action {
	MOUSE_NONE,
	MOUSE_PRESS,
	MOUSE_DRAG,
	MOUSE_RELEASE,
	MOUSE_WHEEL_UP,
	MOUSE_WHEEL_DOWN
};

struct key_press {
	char name[16]; /* a character, or a word such as "Up", "Space" or "^C". Empty for none */
	bool is_character;
	enum mouse_action mouse;
	int x, y;
};

/* It never waits. A resize comes as a key with no name. */
MUST_USE bool terminal_read(struct key_press *press);

#endif
