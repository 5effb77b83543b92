/* Stands in for cli/signals.c. The page cancels a program by ending its worker. */
#include "cli/signals.h"

/* clang-format off */
void signals_start(void) {}
void interrupt_hold(void) {}
void interrupt_wakes_caller(void) {}
bool interrupt_is_pending(void) { return false; }
bool interrupt_is_overdue(void) { return false; }
void interrupt_deliver(void) {}
/* clang-format on */
