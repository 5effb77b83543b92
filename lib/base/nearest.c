#include "base/nearest.h"

#include <stdint.h>

#define LONGEST 120 /* as much as a message shows */

/* Distances are in half slips, so that a word cut short comes between one slip and two. */
#define SLIP 2
#define CUT_SHORT 3
#define SHORTEST_START 3

static int
folded(char c)
{
	return c == '_' ? '-' : is_letter(c) ? c | 0x20 : c;
}

static bool
same(struct str a, size_t i, struct str b, size_t j)
{
	return folded(a.ptr[i]) == folded(b.ptr[j]);
}

/* A slip adds, drops or changes a letter, or swaps two neighbours. */
static size_t
slips_between(struct str a, struct str b)
{
	uint8_t rows[3][LONGEST + 1];

	for (size_t i = 0; i <= a.len; i++) {
		uint8_t *row = rows[i % 3];
		const uint8_t *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];

		for (size_t j = 0; j <= b.len; j++) {
			int least = (int)(i + j);

			if (i && j)
				least = MIN(MIN(above[j], row[j - 1]) + 1,
				    above[j - 1] + !same(a, i - 1, b, j - 1));
			if (i > 1 && j > 1 && same(a, i - 1, b, j - 2) && same(a, i - 2, b, j - 1))
				least = MIN(least, two_above[j - 2] + 1);
			row[j] = (uint8_t)least;
		}
	}
	return rows[a.len % 3][b.len];
}

bool
nearest_offer(struct nearest *nearest, struct str word)
{
	struct str wrong = nearest->wrong;
	size_t shorter = MIN(wrong.len, word.len), longer = MAX(wrong.len, word.len);

	if (!shorter || longer > LONGEST)
		return false;

	size_t slips = slips_between(wrong, word), alike = 0;
	while (alike < shorter && same(wrong, alike, word, alike))
		alike++;

	size_t distance = 3 * slips <= longer ? SLIP * slips : SIZE_MAX;
	if (alike == shorter && alike >= SHORTEST_START)
		distance = MIN(distance, (size_t)CUT_SHORT);
	if (distance >= (nearest->word.len ? nearest->distance : SIZE_MAX))
		return false;
	nearest->word = word;
	nearest->distance = distance;
	return true;
}
