#include "cli/same_bytes.h"

#include <stdlib.h>

#include "cli/input_file.h"
#include "ev/writer.h"
#include "format/format.h"

/* A destination that fails unless it is given what a file holds. */
struct comparison {
	struct destination destination;
	struct input expected, given;
	struct diag expected_diag, given_diag;
};

static bool
compare(struct destination *to, struct str bytes, struct diag *diag)
{
	struct input *expected = &((struct comparison *)to)->expected;

	if (input_need(expected, bytes.len) && str_starts(input_window(expected), bytes)) {
		expected->at += bytes.len;
		return true;
	}
	diag_fail(diag, "the files differ");
	return false;
}

/* NULL without memory. */
static struct comparison *
comparison_open(const char *expected, const char *given, const struct diag *diag)
{
	struct comparison *self = malloc(sizeof *self);

	if (!self)
		return NULL;
	self->destination = (struct destination){compare};
	diag_mute(diag, &self->expected_diag);
	diag_mute(diag, &self->given_diag);

	bool has_expected = input_file_open(&self->expected, expected, &self->expected_diag);
	if (!input_file_open(&self->given, given, &self->given_diag) || !has_expected)
		self->given_diag.stopped = true;
	return self;
}

/* Whether all of the file was matched. */
static bool
comparison_close(struct comparison *self)
{
	bool is_same = !self->given_diag.stopped && !input_need(&self->expected, 1) &&
	    self->expected_diag.status == STATUS_OK;

	input_close(&self->expected);
	input_close(&self->given);
	free(self);
	return is_same;
}

bool
same_bytes(const char *path, const char *other, const struct diag *diag)
{
	struct comparison *self = comparison_open(path, other, diag);

	if (!self)
		return false;
	while (input_need(&self->given, 1) &&
	    compare(&self->destination, input_window(&self->given), &self->given_diag))
		self->given.at = self->given.end;
	self->given_diag.stopped |= self->given_diag.status != STATUS_OK;
	return comparison_close(self);
}

bool
same_as_conversion(const char *path, const char *original, ev_encoder *encode, const void *options,
    const struct diag *diag)
{
	struct comparison *self = comparison_open(path, original, diag);

	if (!self)
		return false;

	struct output out = output_new(&self->destination, CODEC_NONE, &self->given_diag);
	struct ev_sink *writer = encode(&out, options);
	if (writer) {
		/* The header of ev text names the program that wrote it, which does not matter. */
		if (encode == ev_writer_open) {
			while (input_need(&self->expected, 1) && *self->expected.at++ != '\n')
				continue;
			out.buf.len = 0;
		}
		any_decode(&self->given, NULL, writer);
		writer->end(writer);
	}
	output_close(&out);
	return comparison_close(self);
}
