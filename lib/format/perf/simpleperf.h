/* What Android's simpleperf adds to perf.data: facts, and the functions that were sampled. */
#ifndef FORMAT_PERF_SIMPLEPERF_H
#define FORMAT_PERF_SIMPLEPERF_H

#include "format/perf/attrs.h"
#include "symbols/maps.h"

enum simpleperf_kind { SIMPLEPERF_KERNEL, SIMPLEPERF_MODULE, SIMPLEPERF_ELF, SIMPLEPERF_DEX };

struct simpleperf_file {
	struct symbol_file symbols; /* by simpleperf_address() */
	uint64_t kind;
	uint64_t code_address, code_offset; /* of its first code; the offset may be UINT64_MAX */
};

struct simpleperf {
	struct table files; /* by path */
	bool has_java;
	bool traces_sleeps; /* --trace-offcpu */
};

void simpleperf_free(struct simpleperf *simpleperf);

/* Keys and values, which also name the events. */
void simpleperf_take_facts(
    struct simpleperf *simpleperf, struct perf_attrs *attrs, struct str body);

/* An entry of the list of files, in its older form or its newer. False if it is damaged. */
MUST_USE bool simpleperf_add_file(
    struct simpleperf *simpleperf, struct str entry, bool is_protobuf);

/* The address that a file's symbols have for one in a mapping of it. */
uint64_t simpleperf_address(
    const struct simpleperf_file *file, const struct mapped_place *place, uint64_t address);

/* Appends a function's name as simpleperf shows it. */
void simpleperf_spell(struct buf *to, struct str name, struct buf *scratch);

#endif
