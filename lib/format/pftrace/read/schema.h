/*
 * The names and types of the fields of typed arguments. They come from the descriptors that a trace
 * may hold, and else from those of chrome/arguments.proto and facts.proto, which are built in.
 */
#ifndef FORMAT_PFTRACE_READ_SCHEMA_H
#define FORMAT_PFTRACE_READ_SCHEMA_H

#include "base/table.h"

/* A message or an enum. Only its address matters. */
struct pf_type_info;

/* As descriptor.proto numbers them. */
enum pf_member_type {
	MEMBER_UNKNOWN,
	MEMBER_DOUBLE,
	MEMBER_FLOAT,
	MEMBER_INT64,
	MEMBER_UINT64,
	MEMBER_INT32,
	MEMBER_FIXED64,
	MEMBER_FIXED32,
	MEMBER_BOOL,
	MEMBER_STRING,
	MEMBER_MESSAGE = 11,
	MEMBER_BYTES,
	MEMBER_UINT32,
	MEMBER_ENUM,
	MEMBER_SFIXED32,
	MEMBER_SFIXED64,
	MEMBER_SINT32,
	MEMBER_SINT64,
};

/* A field of a message, or a value of an enum. */
struct pf_member {
	struct buf name;
	enum pf_member_type type;
	const struct pf_type_info *inner; /* its message or enum */
	bool is_repeated, from_trace;
};

struct pf_schema {
	struct table types, members;
	const struct pf_type_info *event;
	struct buf scope, inflated;
	bool reads_trace;
};

struct pf_schema pf_schema_new(struct diag *diag);
void pf_schema_free(struct pf_schema *schema);

/* Takes in an ExtensionDescriptor. False if it is damaged. */
MUST_USE bool pf_schema_read(struct pf_schema *schema, struct str payload);

/* A type by its full name, and TrackEvent. It may be NULL. */
const struct pf_type_info *pf_schema_named(struct pf_schema *schema, struct str name);
const struct pf_type_info *pf_schema_event(struct pf_schema *schema);

/* NULL if it is not known. */
const struct pf_member *pf_schema_member(
    const struct pf_schema *schema, const struct pf_type_info *type, uint32_t number);

#endif
