#include "format/nsys/file.h"
#include "format/nsys/nsys.h"
#include "format/nsys/strings.h"

enum evidence
nsys_probe(struct input *in)
{
	if (!probe_has(in, 0, SQL_MAGIC))
		return EVIDENCE_NONE;

	size_t seen = input_need(in, PROBE_LOOKAHEAD) ? PROBE_LOOKAHEAD : input_left(in);
	return str_find((struct str){in->at, seen}, STR("CREATE TABLE " NSYS_STRINGS)).len
	    ? EVIDENCE_STRONG
	    : EVIDENCE_FAIR;
}
