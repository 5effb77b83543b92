# Targets: all, web, test, lint, install, uninstall, static, dist, deb, bench, sanitized, fuzz, clean.

PREFIX ?= /usr/local
BUILD = build
CFLAGS ?= -O2 -g
PROTOC ?= protoc-c

# With `make ISAL=`, zlib does the work of ISA-L, more slowly.
ISAL = -lisal

# As a shared library it loads libxml2 and ICU, which doubles the time and the memory of a small run.
# Where there is no static one, use `make ARCHIVE=-larchive`.
ARCHIVE = -l:libarchive.a -lnettle -llz4 -lbz2

WARNINGS = -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat=2 -Wundef -Wvla -Wcast-qual \
	-Wstrict-prototypes -Wmissing-prototypes -Wwrite-strings -Wno-missing-field-initializers
LANGUAGE = -std=c11 -D_XOPEN_SOURCE=700 -Ilib -isystem $(BUILD)/gen $(if $(ISAL),,-DWITHOUT_ISAL) $(CPPFLAGS)
LIBS = -lprotobuf-c -lsqlite3 -ldw -lelf -liberty $(ARCHIVE) -llzma -lzstd $(ISAL) -lz \
	-lncursesw -ltinfo -lm -pthread $(LDLIBS)

# One file holds all the programs, and each is a link to it.
NAMES = $(patsubst cmd/%.c,%,$(sort $(wildcard cmd/*.c)))
PROGRAM_LIST = '-DPROGRAMS=$(foreach name,$(NAMES),PROGRAM($(name)))'
PROGRAMS = $(BUILD)/bin/evtools $(NAMES:%=$(BUILD)/bin/%)
COMMANDS = $(patsubst %,$(BUILD)/obj/cmd/%.o,evtools/main $(NAMES))
TEST_PROGRAMS = $(patsubst tests/%.c,$(BUILD)/test/%,$(wildcard tests/*.c))
SCHEMAS = lib/format/pftrace/chrome/arguments.proto lib/format/pftrace/read/facts.proto
GENERATED = $(patsubst lib/%.proto,$(BUILD)/gen/%.pb-c.c,$(filter-out $(SCHEMAS),$(shell find lib -name "*.proto")))
EMBEDDED = $(patsubst lib/%,$(BUILD)/gen/%.inc,$(shell find lib -name "*.js" -o -name "*.css")) $(BUILD)/gen/schemas.inc
LIBRARY = $(BUILD)/libevtools.a
OBJECTS = $(patsubst %.c,$(BUILD)/obj/%.o,$(sort $(shell find lib -name "*.c"))) $(GENERATED:.c=.o)
VERSION = $(shell sed -n 's/.*VERSION "\(.*\)"/\1/p' lib/cli/version.h)
SOURCES = Makefile README.md CHANGELOG.md .clang-format .clang-tidy cmd fixtures lib man scripts tests
PAGES = $(notdir $(wildcard man/*.[157]))

all: $(PROGRAMS)

test-programs: $(PROGRAMS) $(TEST_PROGRAMS)

test: test-programs
	EVTOOLS_BUILD='$(abspath $(BUILD))' scripts/run-bats

lint: $(GENERATED) $(EMBEDDED)
	scripts/lint $(LANGUAGE) $(PROGRAM_LIST)

static: $(PROGRAMS:$(BUILD)/%=$(BUILD)/static/%)

bench: all
	scripts/packages bench
	scripts/bench/run $(BUILD) $(BENCH_FLAGS)

# The tests start the programs thousands of times, and at a fixed address they start sooner.
sanitized:
	$(MAKE) BUILD=$(BUILD)/sanitized CC=clang LDFLAGS=-no-pie test-programs \
		CFLAGS='-O1 -fno-pie -gline-tables-only -Werror -fsanitize=address,undefined -fno-sanitize-recover=all'

fuzz: all
	$(MAKE) BUILD=$(BUILD)/fuzz CC=clang LDFLAGS=-fsanitize=fuzzer \
		CFLAGS='-O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all' \
		$(BUILD)/fuzz/test/fuzz/fuzz
	scripts/fuzz $(BUILD) $(FUZZ_TARGETS)

ROOT = '$(DESTDIR)$(PREFIX)'
COMPLETIONS = $(ROOT)/share/bash-completion/completions

install: all
	mkdir -p $(ROOT)/bin $(ROOT)/include $(COMPLETIONS)
	install -m 755 $(BUILD)/bin/evtools $(ROOT)/bin
	install -m 644 scripts/evtools.mk $(ROOT)/include
	for program in $(NAMES); do \
		ln -sf evtools $(ROOT)/bin/$$program && \
		install -m 644 scripts/completion.bash $(COMPLETIONS)/$$program || exit; \
	done
	for page in $(PAGES); do \
		mkdir -p $(ROOT)/share/man/man$${page##*.} && \
		install -m 644 man/$$page $(ROOT)/share/man/man$${page##*.} || exit; \
	done

uninstall:
	rm -f $(ROOT)/include/evtools.mk
	for program in $(notdir $(PROGRAMS)); do rm -f $(ROOT)/bin/$$program $(COMPLETIONS)/$$program; done
	for page in $(PAGES); do rm -f $(ROOT)/share/man/man$${page##*.}/$$page; done

dist:
	rm -rf $(BUILD)/evtools-$(VERSION)
	mkdir -p $(BUILD)/evtools-$(VERSION)
	tar -cf - --exclude __pycache__ $(SOURCES) | tar -xf - -C $(BUILD)/evtools-$(VERSION)
	tar -czf $(BUILD)/evtools-$(VERSION).tar.gz -C $(BUILD) evtools-$(VERSION)
	rm -rf $(BUILD)/evtools-$(VERSION)

deb: all
	rm -rf $(BUILD)/debian
	$(MAKE) install DESTDIR=$(BUILD)/debian/evtools PREFIX=/usr
	scripts/deb $(BUILD) $(VERSION)

clean:
	rm -rf $(BUILD)

$(BUILD)/bin/evtools: $(COMMANDS) $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

# Debian has no static ISA-L, so the one file that stands in for it is compiled afresh.
$(BUILD)/static/bin/evtools: $(COMMANDS) lib/io/gzip_zlib.c $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE) -DWITHOUT_ISAL $(CFLAGS) $(LDFLAGS) -static -s -o $@ $^ $(filter-out $(ISAL),$(LIBS))

$(NAMES:%=$(BUILD)/bin/%): | $(BUILD)/bin/evtools
	ln -sf evtools $@

$(NAMES:%=$(BUILD)/static/bin/%): | $(BUILD)/static/bin/evtools
	ln -sf evtools $@

$(BUILD)/obj/cmd/evtools/main.o: LANGUAGE += $(PROGRAM_LIST)
$(BUILD)/obj/cmd/evtools/main.o: cmd

$(BUILD)/test/%: $(BUILD)/obj/tests/%.o $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

$(LIBRARY): $(OBJECTS)
	rm -f $@
	$(AR) qcs $@ $^

$(BUILD)/obj/%.o: %.c | $(GENERATED) $(EMBEDDED)
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE) $(WARNINGS) $(CFLAGS) -MD -MP -c -o $@ $<

$(BUILD)/gen/%.pb-c.o: $(BUILD)/gen/%.pb-c.c | $(GENERATED)
	$(CC) $(LANGUAGE) $(CFLAGS) -MD -MP -c -o $@ $<

$(BUILD)/gen/%.pb-c.c: lib/%.proto
	@mkdir -p $(@D)
	$(PROTOC) -Ilib --c_out=$(BUILD)/gen $<

# A file's bytes, as the initializer of an array.
$(BUILD)/gen/%.inc: lib/%
	@mkdir -p $(@D)
	od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g' >$@

# The same for descriptors, in the form in which a Perfetto trace holds its own.
$(BUILD)/gen/schemas.inc: $(SCHEMAS)
	@mkdir -p $(@D)
	$(PROTOC) -Ilib --descriptor_set_out=$@.set $^
	od -An -v -tu1 $@.set | sed 's/[0-9][0-9]*/&,/g' >$@

-include cmd/web/web.mk
-include $(shell find $(BUILD)/obj $(BUILD)/gen -name "*.d" 2>/dev/null)

.PHONY: all test-programs test lint static bench sanitized fuzz install uninstall dist deb clean
.DELETE_ON_ERROR:
.SECONDARY:
