#include "cli/viewer/terminal.h"

#define NCURSES_WIDECHAR 1

#include <curses.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <termcap.h>
#include <termios.h>
#include <unistd.h>

#include "base/utf8.h"
#include "cli/viewer/palette.h"
#include "select/pattern.h"

/* What terminfo says of the mouse often stops at column 223, and leaves out dragging. */
#define MOUSE_ON "\033[?1000h\033[?1002h\033[?1006h"
#define MOUSE_OFF "\033[?1006l\033[?1002l\033[?1000l"
#define MOUSE_REPORT "\033[<"
#define OLD_MOUSE_REPORT "\033[M" /* from a terminal that lacks mode 1006 */

enum { KEY_MOUSE_REPORT = KEY_MAX + 1, KEY_OLD_MOUSE_REPORT };

/* Over ssh the host often lacks a newer terminal's name, and those all speak this. */
#define USUAL_TERMINAL "xterm-256color"

#define ESCAPE_MS 50

static const int fatal[] = {SIGHUP, SIGINT, SIGQUIT, SIGILL, SIGABRT, SIGBUS, SIGFPE, SIGUSR1,
    SIGSEGV, SIGUSR2, SIGPIPE, SIGALRM, SIGTERM, SIGXCPU};

static struct {
	SCREEN *screen;
	FILE *keyboard;
	bool has_mouse;
	struct termios modes; /* as they were */
	char farewell[256]; /* what undoes all that we have sent */
	size_t farewell_len;
	struct sigaction before[COUNT_OF(fatal)];
} terminal;

static FILE *
open_keyboard(void)
{
	return isatty(STDIN_FILENO) ? stdin : fopen("/dev/tty", "re");
}

static void
close_keyboard(FILE *keyboard)
{
	if (keyboard && keyboard != stdin)
		fclose(keyboard);
}

bool
terminal_is_there(void)
{
	struct str name = str_from(getenv("TERM"));
	FILE *keyboard = isatty(STDOUT_FILENO) && name.len && !str_equal(name, STR("dumb"))
	    ? open_keyboard()
	    : NULL;
	bool is_there = keyboard;

	close_keyboard(keyboard);
	return is_there;
}

bool
terminal_speaks_utf8(void)
{
	static const char *const variables[] = {"LC_ALL", "LC_CTYPE", "LANG"};
	struct text locale = {0};

	for (size_t i = 0; i < COUNT_OF(variables) && !locale.len; i++)
		locale = text_trusted(str_from(getenv(variables[i])));
	return text_holds(locale, TEXT("utf-8")) || text_holds(locale, TEXT("utf8"));
}

void
terminal_disown(void)
{
	for (size_t i = 0; i < COUNT_OF(fatal); i++)
		sigaction(fatal[i], &terminal.before[i], NULL);
}

/* ncurses cannot be called from a handler. */
static void
on_fatal_signal(int number)
{
	(void)!write(STDOUT_FILENO, terminal.farewell, terminal.farewell_len);
	tcsetattr(STDOUT_FILENO, TCSANOW, &terminal.modes);
	signal(number, SIG_DFL);
	raise(number);
}

static int
add_to_farewell(int byte)
{
	if (terminal.farewell_len < sizeof terminal.farewell)
		terminal.farewell[terminal.farewell_len++] = (char)byte;
	return byte;
}

static void
prepare_farewell(void)
{
	const char *const parts[] = {terminal.has_mouse ? MOUSE_OFF : NULL, tigetstr("sgr0"),
	    tigetstr("cnorm"), tigetstr("rmkx"), tigetstr("rmcup")};

	terminal.farewell_len = 0;
	for (size_t i = 0; i < COUNT_OF(parts); i++) {
		if (parts[i])
			tputs(parts[i], 1, add_to_farewell);
	}
	for (size_t i = 0; i < COUNT_OF(fatal); i++) {
		if (sigaction(fatal[i], NULL, &terminal.before[i]) == 0 &&
		    terminal.before[i].sa_handler != SIG_IGN)
			sigaction(
			    fatal[i], &(struct sigaction){.sa_handler = on_fatal_signal}, NULL);
	}
}

static void
switch_mouse(const char *sequence)
{
	if (terminal.has_mouse)
		(void)!write(STDOUT_FILENO, sequence, strlen(sequence));
}

/* Asked first, since a newterm() that fails leaks. */
static const char *
known_name(void)
{
	const char *name = getenv("TERM");

	return tgetent(NULL, name) > 0 ? name : USUAL_TERMINAL;
}

bool
terminal_open(struct canvas *canvas)
{
	canvas->is_ascii = canvas->is_ascii ||
	    !(setlocale(LC_CTYPE, "C.UTF-8") || (setlocale(LC_CTYPE, "") && MB_CUR_MAX > 1));
	tcgetattr(STDOUT_FILENO, &terminal.modes);
	if ((terminal.keyboard = open_keyboard()))
		terminal.screen = newterm(known_name(), stdout, terminal.keyboard);
	if (!terminal.screen) {
		close_keyboard(terminal.keyboard);
		diag_fail(canvas->text.diag,
		    "terminfo does not know this terminal; set TERM, or use --print");
		return false;
	}
	terminal.has_mouse = tigetstr("kmous");
	prepare_farewell();
	raw();
	noecho();
	nonl();
	curs_set(0);
	keypad(stdscr, true);
	nodelay(stdscr, true);
	set_escdelay(ESCAPE_MS);
	define_key(MOUSE_REPORT, KEY_MOUSE_REPORT);
	define_key(OLD_MOUSE_REPORT, KEY_OLD_MOUSE_REPORT);
	switch_mouse(MOUSE_ON);
	canvas->has_colour = !str_from(getenv("NO_COLOR")).len && palette_start();
	return true;
}

void
terminal_close(void)
{
	switch_mouse(MOUSE_OFF);
	endwin();
	terminal_disown();
	delscreen(terminal.screen);
	close_keyboard(terminal.keyboard);
	setlocale(LC_CTYPE, "C");
}

void
terminal_suspend(void)
{
	switch_mouse(MOUSE_OFF);
	kill(0, SIGTSTP); /* ncurses does the rest */
	switch_mouse(MOUSE_ON);
}

void
terminal_start_frame(struct canvas *canvas)
{
	canvas_start(canvas, COLS, LINES);
}

void
terminal_show(const struct canvas *canvas)
{
	erase();
	for (int y = 0; y < canvas->height; y++) {
		for (int x = 0; x < canvas->width; x++) {
			const struct canvas_cell *cell = canvas_cell(canvas, x, y);
			struct look look = palette_look(cell->ink, canvas->has_colour);
			wchar_t glyph[] = {(wchar_t)cell->glyph, cell->mark, 0};
			cchar_t shown;

			if (!cell->glyph)
				continue;
			if (wcwidth(*glyph) < 1)
				*glyph = '?';
			setcchar(&shown, glyph, (attr_t)look.attributes, look.pair, NULL);
			mvadd_wch(y, x, &shown);
		}
	}
	refresh();
}

int
terminal_keyboard(void)
{
	return fileno(terminal.keyboard);
}

enum { BUTTON_MASK = 3, NO_BUTTON = 3, MOVES = 32, WHEEL = 64 };

struct mouse_report {
	int numbers[3]; /* the button, the column and the line */
	bool is_release;
};

/* "BUTTON;X;Y", and then M, or m for a release. */
static struct mouse_report
read_report(void)
{
	struct mouse_report report = {{0}};
	size_t count = 0;
	int byte = 0;

	while (count < COUNT_OF(report.numbers) && (is_digit(byte = getch()) || byte == ';')) {
		if (byte == ';')
			count++;
		else
			report.numbers[count] =
			    MIN(report.numbers[count] * 10 + byte - '0', INT16_MAX);
	}
	report.is_release = byte == 'm';
	return report;
}

/* Three bytes, counted from a blank. A release has no button. */
static struct mouse_report
read_old_report(void)
{
	struct mouse_report report;

	for (size_t i = 0; i < COUNT_OF(report.numbers); i++)
		report.numbers[i] = getch() - ' ';
	report.is_release = report.numbers[0] == NO_BUTTON;
	report.numbers[0] *= !report.is_release;
	return report;
}

/* Only the first button and the wheel do anything. */
static void
read_mouse(struct key_press *press, bool is_old)
{
	timeout(ESCAPE_MS);

	struct mouse_report report = is_old ? read_old_report() : read_report();
	int button = report.numbers[0];
	timeout(0);
	press->x = report.numbers[1] - 1;
	press->y = report.numbers[2] - 1;
	if (press->x < 0 || press->y < 0 || (button & BUTTON_MASK) > (button & WHEEL ? 1 : 0))
		return;
	if (button & WHEEL)
		press->mouse = button & BUTTON_MASK ? MOUSE_WHEEL_DOWN : MOUSE_WHEEL_UP;
	else
		press->mouse = report.is_release ? MOUSE_RELEASE
		    : button & MOVES		 ? MOUSE_DRAG
						 : MOUSE_PRESS;
}

static const char *
name_of(wint_t code, bool is_function)
{
	static const struct {
		wint_t code;
		bool is_function;
		const char *name;
	} names[] = {{KEY_UP, true, "Up"}, {KEY_DOWN, true, "Down"}, {KEY_LEFT, true, "Left"},
	    {KEY_RIGHT, true, "Right"}, {KEY_PPAGE, true, "PgUp"}, {KEY_NPAGE, true, "PgDn"},
	    {KEY_HOME, true, "Home"}, {KEY_END, true, "End"}, {KEY_BTAB, true, "S-Tab"},
	    {KEY_BACKSPACE, true, "Backspace"}, {KEY_ENTER, true, "Enter"}, {'\r', false, "Enter"},
	    {'\n', false, "Enter"}, {'\t', false, "Tab"}, {'\033', false, "Esc"},
	    {'\b', false, "Backspace"}, {0x7f, false, "Backspace"}, {' ', false, "Space"},
	    {'C' & 0x1f, false, "^C"}, {'U' & 0x1f, false, "^U"}, {'Z' & 0x1f, false, "^Z"}};

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		if (names[i].code == code && names[i].is_function == is_function)
			return names[i].name;
	}
	return NULL;
}

bool
terminal_read(struct key_press *press)
{
	wint_t code;
	int result = get_wch(&code);
	const char *name = result == ERR ? NULL : name_of(code, result == KEY_CODE_YES);

	*press = (struct key_press){0};
	if (name)
		put_bytes(press->name, name, strlen(name));
	else if (result == KEY_CODE_YES &&
	    (code == KEY_MOUSE_REPORT || code == KEY_OLD_MOUSE_REPORT))
		read_mouse(press, code == KEY_OLD_MOUSE_REPORT);
	else if (result == OK && code == ('L' & 0x1f))
		clearok(curscr, true);
	else if (result == OK)
		press->is_character =
		    utf8_printable_length(str_between(press->name, put_utf8(press->name, code)));
	return result != ERR;
}
