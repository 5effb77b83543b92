/*
 * What signals do. One that ends the program first removes its drafts.
 *
 * What came through a pipe cannot be read again. So once a program reads a pipe, the first SIGINT,
 * SIGTERM or SIGHUP is held: the input ends, the result is written as a partial one, and only then
 * does the program die by the signal. A second one ends it at once.
 */
#ifndef CLI_SIGNALS_H
#define CLI_SIGNALS_H

#include <stdbool.h>

void signals_start(void);

/* From now on, holds the first interrupt. */
void interrupt_hold(void);

/* Has a held interrupt end a system call of this thread too, until another thread asks for that. */
void interrupt_wakes_caller(void);

bool interrupt_is_pending(void);

/* Whether the programs earlier in the pipe, which were interrupted too, have had time to finish. */
bool interrupt_is_overdue(void);

/* Dies by the signal that is held, if there is one. */
void interrupt_deliver(void);

#endif
