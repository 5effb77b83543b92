#include "format/fxt/decoder.h"

/*
 * ocaml-trace marks a true bool in bit 16 instead of 32, which makes an inline name of even
 * length a byte longer: a byte of padding, or one past the end.
 */
static void
mend_misplaced_true(struct fxt_record *arg)
{
	size_t len = fxt_inline_length(fxt_bits(arg, 16, 31));

	if (len % 2 &&
	    (len == arg->body.len + 1 || (len < arg->body.len && !arg->body.ptr[len - 1])))
		arg->header = (arg->header & ~(1ULL << 16)) | 1ULL << 32;
}

/* False if the type is unknown. A string or a blob is then in *bytes, and all else in the word. */
ALWAYS_INLINE bool
read_value(
    struct fxt_decoder *decoder, struct fxt_record *record, struct fxt_arg *arg, struct str *bytes)
{
	uint32_t small = fxt_bits(record, 32, 63);

	switch (arg->type) {
	case FXT_NULL:
	case FXT_UINT32:
	case FXT_BOOL:
		arg->word = small;
		return true;
	case FXT_INT32:
		arg->word = (uint64_t)(int32_t)small;
		return true;
	case FXT_INT64:
	case FXT_UINT64:
	case FXT_KOID:
	case FXT_DOUBLE:
	case FXT_POINTER:
		arg->word = fxt_word(record);
		return true;
	case FXT_STRING:
		*bytes = text_str(
		    fxt_string(&decoder->providers, record, bits(small, 0, 15), &decoder->value));
		return true;
	case FXT_BLOB:
		*bytes = fxt_bytes(record, small);
		return true;
	}
	return false;
}

static inline void
add_value(struct buf *fields, const struct fxt_arg *arg, struct str bytes)
{
	switch (arg->type) {
	case FXT_NULL:
		ev_add_literal(fields, arg->name, TEXT("null"));
		break;
	case FXT_INT32:
	case FXT_INT64:
		ev_add_int(fields, arg->name, (int64_t)arg->word);
		break;
	case FXT_UINT32:
	case FXT_UINT64:
	case FXT_KOID:
		ev_add_uint(fields, arg->name, arg->word);
		break;
	case FXT_DOUBLE:
		ev_add_double(fields, arg->name, load_double(&arg->word));
		break;
	case FXT_STRING:
		ev_add_text(fields, arg->name, text_trusted(bytes));
		break;
	case FXT_POINTER:
		ev_add_address(fields, arg->name, arg->word);
		break;
	case FXT_BOOL:
		ev_add_bool(fields, arg->name, arg->word & 1);
		break;
	case FXT_BLOB:
		ev_add_hex_dump(fields, arg->name, bytes);
		break;
	}
}

ALWAYS_INLINE bool
read_arg(struct fxt_decoder *decoder, struct fxt_record *record, uint64_t *count,
    struct fxt_arg *arg, struct str *bytes)
{
	while (*count && !record->overrun) {
		struct fxt_record inner;

		fxt_take_inner(record, &inner);
		--*count;
		if (record->overrun)
			break;
		arg->type = (enum fxt_arg_type)fxt_bits(&inner, 0, 3);
		if (arg->type == FXT_BOOL)
			mend_misplaced_true(&inner);
		arg->name = fxt_string(
		    &decoder->providers, &inner, fxt_bits(&inner, 16, 31), &decoder->key);
		if (!read_value(decoder, &inner, arg, bytes))
			diag_warn(decoder->diag, "fxt.unknown_arguments",
			    "argument type %d is unknown; skipped the argument", (int)arg->type);
		else if (inner.overrun)
			diag_damage(decoder->diag, "fxt.bad_arguments",
			    "an argument is too short for its value; skipped the argument");
		else
			return true;
	}
	return false;
}

bool
fxt_next_arg(
    struct fxt_decoder *decoder, struct fxt_record *record, uint64_t *count, struct fxt_arg *arg)
{
	struct str bytes = {0};

	if (!read_arg(decoder, record, count, arg, &bytes))
		return false;
	arg->start = decoder->fields.len;
	add_value(&decoder->fields, arg, bytes);
	return true;
}

void
fxt_add_args(struct fxt_decoder *decoder, struct fxt_record *record, uint64_t count)
{
	for (struct fxt_arg arg; fxt_next_arg(decoder, record, &count, &arg);)
		continue;
}

void
fxt_pass_args(struct fxt_decoder *decoder, struct fxt_record *record, uint64_t count)
{
	struct fxt_record again = *record;
	bool was_dry_run = decoder->diag->dry_run;
	bool is_telling = false;
	struct fxt_arg arg;
	struct str bytes;

	for (uint64_t left = count; read_arg(decoder, record, &left, &arg, &bytes);)
		is_telling |= ev_argument_is_telling(text_str(arg.name));
	if (!is_telling)
		return;
	decoder->diag->dry_run = true; /* their faults are counted already */
	fxt_add_args(decoder, &again, count);
	decoder->diag->dry_run = was_dry_run;
}
