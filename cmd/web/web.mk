# `make web` gives $(BUILD)/web/evtools.html. It runs make again with a compiler for WebAssembly,
# so that the Makefile's own rules build the library and the programs.

web:
	scripts/packages build web
	scripts/web-sources $(BUILD)/web/sources
	$(MAKE) -j $(shell getconf _NPROCESSORS_ONLN) FOR_WEB=1 BUILD=$(BUILD)/web LDFLAGS= \
		CC='clang --target=wasm32-wasi' CFLAGS='-O2 -msimd128 -mbulk-memory -msign-ext -mnontrapping-fptoint' \
		CPPFLAGS='$$(WEB_CPPFLAGS)' NAMES='$(filter-out evconv evindex evview,$(NAMES))' $(BUILD)/web/evtools.html

.PHONY: web

ifdef FOR_WEB
OUTSIDE = $(BUILD)/sources
WEB_CPPFLAGS = -nostdlibinc -isystem cmd/web/wasi -isystem /usr/include/wasm32-wasi -isystem $(BUILD)/include \
	-include cmd/web/wasi/posix.h -D_WASI_EMULATED_MMAN -DWITHOUT_ISAL

# cmd/web/wasi stands in for these, or they serve only the programs that the page does not run.
WEB_LEFT_OUT = cli/signals cli/convert/% cli/viewer/% cli/trace_name symbols/image symbols/elf_symbols \
	symbols/lines symbols/stoppable
WEB_OBJECTS = $(COMMANDS) $(filter-out $(WEB_LEFT_OUT:%=$(BUILD)/obj/lib/%.o),$(OBJECTS)) \
	$(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard cmd/web/*.c cmd/web/wasi/*.c))
OUTSIDE_OBJECTS = $(patsubst $(OUTSIDE)/%.c,$(BUILD)/outside/%.o, \
	$(wildcard $(OUTSIDE)/libzstd/lib/common/*.c $(OUTSIDE)/libzstd/lib/*compress/*.c) \
	$(patsubst %,$(OUTSIDE)/zlib/%.c,adler32 crc32 deflate inffast inflate inftrees trees zutil) \
	$(patsubst %,$(OUTSIDE)/libiberty/libiberty/%.c,cp-demangle rust-demangle safe-ctype) \
	$(OUTSIDE)/protobuf-c/protobuf-c/protobuf-c.c)
# The system's other headers are for another machine, so only these may be found.
WEB_HEADERS = $(addprefix /usr/include/,jsmn.h xxhash.h elf.h gelf.h libelf.h dwarf.h elfutils libiberty) \
	$(abspath $(addprefix $(OUTSIDE)/,zlib/zlib.h zlib/zconf.h libzstd/lib/zstd.h libzstd/lib/zstd_errors.h \
		protobuf-c/protobuf-c))

include cmd/web/archive.mk cmd/web/sqlite.mk

WEB_SAMPLES = fixtures/ranks/rank0.json fixtures/ranks/rank1.json

$(BUILD)/evtools.html: cmd/web/page.html cmd/web/page.css $(BUILD)/page.js
	sed -e '/^<style>$$/r cmd/web/page.css' -e '/^<script type="module">$$/r $(BUILD)/page.js' $< >$@

# The page's script holds the worker's script, the programs and the samples.
$(BUILD)/page.js: $(wildcard cmd/web/page/*.js) $(BUILD)/worker.txt $(BUILD)/evtools.wasm.gz $(WEB_SAMPLES)
	NODE_PATH=$(BUILD):fixtures esbuild --log-level=warning --bundle --format=esm --charset=utf8 \
		--loader:.gz=base64 --loader:.json=text --outfile=$@ cmd/web/page/main.js

$(BUILD)/worker.txt: $(wildcard cmd/web/worker/*.js)
	esbuild --log-level=warning --bundle cmd/web/worker/main.js >$@

$(BUILD)/evtools.wasm.gz: $(BUILD)/evtools.wasm
	gzip -9 -n <$< >$@

# With the stack first, running out of it is a trap and overwrites nothing.
$(BUILD)/evtools.wasm: $(WEB_OBJECTS) $(OUTSIDE_OBJECTS)
	$(CC) -Wl,--strip-debug,--stack-first,-z,stack-size=8388608,--max-memory=2147483648 -o $@ $^ \
		-lwasi-emulated-mman

$(BUILD)/obj/cmd/evtools/main.o: override NAMES += survey formats

# This C library's lseek() is such a macro.
$(WEB_OBJECTS): WARNINGS += -Wno-gnu-statement-expression

$(BUILD)/outside/%.o: $(OUTSIDE)/%.c
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(OUTSIDE_FLAGS) -w -c -o $@ $<

$(BUILD)/outside/libiberty/%.o: OUTSIDE_FLAGS = -I$(OUTSIDE)/libiberty/include -DHAVE_STDLIB_H -DHAVE_STRING_H \
	-DHAVE_LIMITS_H
# This compiles in a fraction of the time, and the result is a fraction of the size.
$(BUILD)/outside/libzstd/lib/compress/%.o: OUTSIDE_FLAGS = -Os -DZSTD_NO_INLINE

$(BUILD)/include: $(wildcard cmd/web/*.mk)
	mkdir -p $@/bits
	touch $@ $@/bits/auxv.h
	ln -sfn -t $@ $(WEB_HEADERS)

$(WEB_OBJECTS): | $(BUILD)/include
endif
