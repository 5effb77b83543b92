/* Writing fixed-point numbers of any size, such as sums of times. parse_scaled() reads them. */
#ifndef BASE_SCALED_H
#define BASE_SCALED_H

#include "base/number.h"

/* value / 10^places, exactly and with no trailing zeros. Needs NUMBER_SIZE of room. */
char *put_scaled(char *to, int128 value, int places);

#endif
