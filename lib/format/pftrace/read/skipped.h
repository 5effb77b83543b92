/* Counting the packets and the fields that are not read. */
#ifndef FORMAT_PFTRACE_READ_SKIPPED_H
#define FORMAT_PFTRACE_READ_SKIPPED_H

#include <protobuf-c/protobuf-c.h>

#include "base/table.h"

/* For table_free(). */
struct table pf_skipped_new(struct diag *diag);

void pf_skip_packet(struct table *skipped, uint32_t kind);

/* The names must be literals. `field` is NULL if the field is not known. */
void pf_skip_field(struct table *skipped, const char *message, const char *field, uint32_t number);

/* Counts the unknown fields of a message and of all inside it, and those named unread_NAME. */
void pf_skip_unread(struct table *skipped, const ProtobufCMessage *message);

/* Counts each by name, and lists the packets that hold recorded data and the unknown fields. */
void pf_skipped_report(const struct table *skipped);

#endif
