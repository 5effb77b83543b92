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
read_value(struct fxt_decoder *decoder, struct fxt_record *record, struct fxt_arg *arg)
{
	switch (arg->type) {
	case FXT_NULL:
		return true;
	case FXT_INT32:
		arg->word = (uint64_t)(int64_t)(int32_t)fxt_bits(record, 32, 63);
		return true;
	case FXT_UINT32:
		arg->word = fxt_bits(record, 32, 63);
		return true;
	case FXT_BOOL:
		arg->word = fxt_bits(record, 32, 32);
		return true;
	case FXT_INT64:
	case FXT_UINT64:
	case FXT_DOUBLE:
	case FXT_POINTER:
	case FXT_KOID:
		arg->word = fxt_word(record);
		return true;
	case FXT_STRING:
		arg->text = fxt_string(
		    &decoder->providers, record, fxt_bits(record, 32, 47), &decoder->value);
		return true;
	case FXT_BLOB:
		arg->bytes = fxt_bytes(record, fxt_bits(record, 32, 63));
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
		if (!read_value(decoder, &inner, arg))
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

void
fxt_add_arg(struct fxt_decoder *decoder, const struct fxt_arg *arg)
{
	struct buf *fields = &decoder->fields;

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
		ev_add_text(fields, arg->name, arg->text);
		break;
	case FXT_POINTER:
		ev_add_address(fields, arg->name, arg->word);
		break;
	case FXT_BOOL:
		ev_add_bool(fields, arg->name, arg->word);
		break;
	case FXT_BLOB:
		ev_add_hex_dump(fields, arg->name, arg->bytes);
		break;
	}
}

void
fxt_add_args(struct fxt_decoder *decoder, struct fxt_record *record, uint64_t count)
{
	for (struct fxt_arg arg; fxt_next_arg(decoder, record, &count, &arg);)
		fxt_add_arg(decoder, &arg);
}
