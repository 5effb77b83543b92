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

/* False if the type is unknown. */
static bool
add_value(struct fxt_decoder *decoder, struct fxt_record *record, struct fxt_arg *arg)
{
	struct buf *fields = &decoder->fields;
	uint32_t small = fxt_bits(record, 32, 63);

	switch (arg->type) {
	case FXT_NULL:
		ev_add_literal(fields, arg->name, TEXT("null"));
		return true;
	case FXT_INT32:
	case FXT_INT64:
		arg->word = arg->type == FXT_INT32 ? (uint64_t)(int32_t)small : fxt_word(record);
		ev_add_int(fields, arg->name, (int64_t)arg->word);
		return true;
	case FXT_UINT32:
	case FXT_UINT64:
	case FXT_KOID:
		arg->word = arg->type == FXT_UINT32 ? small : fxt_word(record);
		ev_add_uint(fields, arg->name, arg->word);
		return true;
	case FXT_DOUBLE:
		arg->word = fxt_word(record);
		ev_add_double(fields, arg->name, load_double(&arg->word));
		return true;
	case FXT_STRING:
		ev_add_text(fields, arg->name,
		    fxt_string(&decoder->providers, record, bits(small, 0, 15), &decoder->value));
		return true;
	case FXT_POINTER:
		ev_add_address(fields, arg->name, fxt_word(record));
		return true;
	case FXT_BOOL:
		ev_add_bool(fields, arg->name, small & 1);
		return true;
	case FXT_BLOB:
		ev_add_hex_dump(fields, arg->name, fxt_bytes(record, small));
		return true;
	}
	return false;
}

bool
fxt_next_arg(
    struct fxt_decoder *decoder, struct fxt_record *record, uint64_t *count, struct fxt_arg *arg)
{
	while (*count && !record->overrun) {
		struct fxt_record inner = fxt_inner_record(record);

		--*count;
		if (record->overrun)
			break;
		arg->type = (enum fxt_arg_type)fxt_bits(&inner, 0, 3);
		if (arg->type == FXT_BOOL)
			mend_misplaced_true(&inner);
		arg->name = fxt_string(
		    &decoder->providers, &inner, fxt_bits(&inner, 16, 31), &decoder->key);
		arg->start = decoder->fields.len;
		if (!add_value(decoder, &inner, arg))
			diag_warn(decoder->diag, "fxt.unknown_arguments",
			    "argument type %d is unknown; skipped the argument", (int)arg->type);
		else if (inner.overrun)
			diag_damage(decoder->diag, "fxt.bad_arguments",
			    "an argument is too short for its value; skipped the argument");
		else
			return true;
		fxt_drop_arg(decoder, arg);
	}
	return false;
}

void
fxt_add_args(struct fxt_decoder *decoder, struct fxt_record *record, uint64_t count)
{
	for (struct fxt_arg arg; fxt_next_arg(decoder, record, &count, &arg);)
		continue;
}
