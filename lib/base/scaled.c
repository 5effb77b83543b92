#include "base/scaled.h"

char *
put_scaled(char *to, int128 value, int places)
{
	uint128 rest = value < 0 ? 0 - (uint128)value : (uint128)value;
	char digits[NUMBER_SIZE]; /* the last first */
	int count = 0;
	int last = 0;

	for (; rest > UINT64_MAX; rest /= 10)
		digits[count++] = (char)('0' + rest % 10);
	for (uint64_t low = (uint64_t)rest; low || count <= places; low /= 10)
		digits[count++] = (char)('0' + low % 10);
	while (last < places && digits[last] == '0')
		last++;
	if (value < 0)
		*to++ = '-';
	while (count-- > last) {
		if (count == places - 1)
			*to++ = '.';
		*to++ = digits[count];
	}
	return to;
}
