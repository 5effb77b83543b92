/* Functions that are listed as text: the kernel's, and those that a JIT compiler has made. */
#ifndef SYMBOLS_LISTS_H
#define SYMBOLS_LISTS_H

#include "symbols/functions.h"

/*
 * Adds the functions of a file like /proc/kallsyms. Returns the address of the symbol `first`; 0
 * if there is no such file or symbol, or the addresses are hidden.
 */
uint64_t kallsyms_read(const char *path, struct str first, struct functions *functions);

/* Adds the whole lines of a perf-PID.map from *offset on, and moves that. False if none came. */
bool jit_map_read(const char *path, uint64_t *offset, struct functions *functions);

#endif
