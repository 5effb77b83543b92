#include "format/pprof/frame_filter.h"

#include <ctype.h>

#include "base/number.h"
#include "format/pprof/names.h"

#define LONGEST 4096 /* counting each copy that "{N}" makes */
#define DEEPEST 16
#define MOST_COSTLY_PARTS 4 /* repeated groups, and branches that may match nothing */

/* regcomp() can take hours over a repeated group that may match nothing, so those are found. */
struct group {
	size_t needed; /* items of its latest branch that match at least a byte */
	bool has_empty_branch;
};

struct translator {
	struct str rest;
	struct buf posix;
	size_t size, depth, costly_parts;
	struct group groups[DEEPEST + 1];
	enum { AFTER_NOTHING, AFTER_ATOM, AFTER_GROUP } after; /* that may be repeated */
};

static bool
accept(struct translator *translator, struct str start)
{
	bool is_there = str_starts(translator->rest, start);

	translator->rest = str_after(translator->rest, is_there ? start.len : 0);
	return is_there;
}

/* 0 at the end. */
static char
take(struct translator *translator)
{
	if (!translator->rest.len)
		return 0;
	translator->rest = str_after(translator->rest, 1);
	return translator->rest.ptr[-1];
}

/* What "\d", "\s" or "\w" stands for between brackets; or NULL. */
static const char *
class_of(int letter)
{
	return letter == 'd' ? "0-9"
	    : letter == 's'  ? "[:space:]"
	    : letter == 'w'  ? "[:alnum:]_"
			     : NULL;
}

static bool
add_escape(struct translator *translator)
{
	unsigned char byte = (unsigned char)take(translator);
	const char *class = class_of(tolower(byte));
	struct buf *to = &translator->posix;

	if (class) {
		buf_add(to, isupper(byte) ? STR("[^") : STR("["));
		buf_add(to, str_from(class));
		buf_add_byte(to, ']');
		return true;
	}
	buf_add(to, strchr("\\.[()*+?{|^$", byte) ? STR("\\") : STR(""));
	buf_add_byte(to, (char)byte);
	return ispunct(byte) || byte == ' ';
}

/* POSIX has no escapes between brackets, but spells a byte there as "[.-.]". */
static bool
add_set(struct translator *translator)
{
	struct buf *to = &translator->posix;

	buf_add(to, accept(translator, STR("^")) ? STR("[^") : STR("["));
	buf_add(to, accept(translator, STR("]")) ? STR("]") : STR(""));
	for (bool in_class = false; translator->rest.len;) {
		char byte = take(translator);

		if (byte != '\\') {
			buf_add_byte(to, byte);
			if (byte == ']' && !in_class)
				return true;
			in_class = byte == '[' ? str_starts(translator->rest, STR(":"))
					       : in_class && byte != ']';
		} else if (class_of(byte = take(translator))) {
			buf_add(to, str_from(class_of(byte)));
		} else if (ispunct((unsigned char)byte)) {
			const char symbol[] = {'[', '.', byte, '.', ']'};

			buf_add(to, strchr("[]^-", byte) ? STR_OF(symbol) : STR_OF(byte));
		} else {
			break;
		}
	}
	return false;
}

/* The rest of "{2}", "{2,}" or "{2,5}". */
static bool
add_bounds(struct translator *translator)
{
	uint64_t bound;

	do {
		struct str digits = str_digits(translator->rest);

		if (digits.len && (!parse_uint(digits, &bound) || bound > LONGEST / 64))
			return false;
		translator->size += digits.len ? bound : 0;
		translator->rest = str_after(translator->rest, digits.len);
		buf_add(&translator->posix, digits);
		buf_add_byte(&translator->posix, take(translator));
	} while (str_ends(buf_str(&translator->posix), STR(",")));
	return str_ends(buf_str(&translator->posix), STR("}"));
}

static bool
add_repeat(struct translator *translator, char byte)
{
	bool is_of_group = translator->after == AFTER_GROUP;

	buf_add_byte(&translator->posix, byte);
	translator->costly_parts += is_of_group && byte != '?';
	if (translator->after == AFTER_NOTHING ||
	    (byte == '{' && (is_of_group || !add_bounds(translator))))
		return false;

	translator->groups[translator->depth].needed -= byte != '+';

	/* A lazy repeat matches the same names. */
	accept(translator, STR("?"));
	translator->after = AFTER_NOTHING;
	return true;
}

/* For "(", "|" and ")". */
static bool
add_structure(struct translator *translator, char byte)
{
	struct group *group = &translator->groups[translator->depth];
	bool may_be_empty = group->has_empty_branch || !group->needed;

	buf_add_byte(&translator->posix, byte);
	translator->after = AFTER_NOTHING;
	translator->costly_parts += byte != '(' && !group->needed;
	if (byte == '|') {
		*group = (struct group){0, may_be_empty};
		return true;
	}
	if (translator->depth == (byte == '(' ? DEEPEST : 0))
		return false;
	if (byte == '(') {
		accept(translator, STR("?:"));
		translator->groups[++translator->depth] = (struct group){0};
	} else {
		translator->groups[--translator->depth].needed += !may_be_empty;
		translator->after = may_be_empty ? AFTER_NOTHING : AFTER_GROUP;
	}
	return true;
}

static bool
add_next(struct translator *translator)
{
	char byte = take(translator);

	translator->size++;
	if (!byte)
		return false;
	if (strchr("*+?{", byte))
		return add_repeat(translator, byte);
	if (strchr("(|)", byte))
		return add_structure(translator, byte);

	/* The whole name must match anyway, and anchors cost regcomp() dearly. */
	translator->after = strchr("^$", byte) ? AFTER_NOTHING : AFTER_ATOM;
	if (translator->after == AFTER_NOTHING)
		return true;
	translator->groups[translator->depth].needed++;
	if (byte == '\\')
		return add_escape(translator);
	if (byte == '[')
		return add_set(translator);
	buf_add_byte(&translator->posix, byte);
	return true;
}

static bool
compile(regex_t *compiled, struct str expression, struct diag *diag)
{
	struct translator translator = {expression, buf_new(diag)};
	int flags = REG_EXTENDED | REG_NOSUB | (accept(&translator, STR("(?i)")) ? REG_ICASE : 0);
	bool is_sound = true;

	buf_add(&translator.posix, STR("^("));
	while (is_sound && translator.rest.len)
		is_sound = add_next(&translator) && translator.size <= LONGEST &&
		    translator.costly_parts <= MOST_COSTLY_PARTS;
	buf_add(&translator.posix, STR(")$"));
	is_sound = is_sound && buf_c_string(&translator.posix) &&
	    regcomp(compiled, translator.posix.data, flags) == 0;
	buf_free(&translator.posix);
	if (!is_sound)
		diag_warn(diag, "pprof.bad_expressions",
		    "the expression for the frames to drop or keep is wrong, or too complex; "
		    "dropped none");
	return is_sound;
}

bool
frame_filter_open(
    struct frame_filter *filter, struct text drop, struct text keep, struct diag *diag)
{
	*filter = (struct frame_filter){
	    .has_keep = keep.len, .bytes = buf_new(diag), .name = buf_new(diag)};
	if (compile(&filter->drop, text_bytes(drop, &filter->bytes), diag)) {
		if (!keep.len || compile(&filter->keep, text_bytes(keep, &filter->bytes), diag))
			return true;
		regfree(&filter->drop);
	}
	buf_free(&filter->bytes);
	return false;
}

void
frame_filter_close(struct frame_filter *filter)
{
	regfree(&filter->drop);
	if (filter->has_keep)
		regfree(&filter->keep);
	BUFS_FREE(&filter->bytes, &filter->name);
}

bool
frame_filter_drops(struct frame_filter *filter, struct text function)
{
	filter->name.len = 0;
	buf_add(&filter->name, pprof_name_to_match(text_bytes(function, &filter->bytes)));

	const char *name = function.len ? buf_c_string(&filter->name) : NULL;
	return name && regexec(&filter->drop, name, 0, NULL, 0) == 0 &&
	    (!filter->has_keep || regexec(&filter->keep, name, 0, NULL, 0) != 0);
}
