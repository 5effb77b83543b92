# libarchive for the page: its readers of zip and tar, and the decoders of xz, bzip2 and lz4.

ARCHIVE_FILES = acl check_magic cryptor entry entry_sparse entry_xattr hmac options ppmd8 rb read \
	read_add_passphrase read_set_options string string_sprintf util virtual \
	$(addprefix read_support_filter_,bzip2 lz4 xz) $(addprefix read_support_format_,empty raw tar zip)
XZ_FILES = $(addprefix check/,check crc32_small crc64_small sha256) lz/lz_decoder lzma/lzma_decoder lzma/lzma2_decoder \
	$(addprefix common/,alone_decoder block_decoder block_header_decoder block_util common filter_common \
		filter_decoder filter_flags_decoder index_hash stream_decoder stream_flags_common stream_flags_decoder \
		vli_decoder vli_size)

OUTSIDE_OBJECTS += $(patsubst %,$(BUILD)/outside/%.o,$(ARCHIVE_FILES:%=libarchive/libarchive/archive_%) \
	libarchive/libarchive/xxhash $(XZ_FILES:%=xz-utils/src/liblzma/%) lz4/lib/lz4 \
	$(addprefix bzip2/,bzlib crctable decompress huffman randtable))

$(BUILD)/outside/libarchive/%.o: OUTSIDE_FLAGS = -Os -D_Thread_local= -DPLATFORM_CONFIG_H='"archive_config.h"' -Icmd/web/wasi \
	$(addprefix -I$(OUTSIDE)/,zlib libzstd/lib xz-utils/src/liblzma/api bzip2 lz4/lib)
$(BUILD)/outside/xz-utils/%.o: OUTSIDE_FLAGS = -DNDEBUG -D_WASI_EMULATED_SIGNAL -Dsigset_t=int '-Dsigprocmask(...)=0' \
	$(addprefix -DHAVE_,SMALL STDBOOL_H STDINT_H INTTYPES_H DECODER_LZMA1 DECODER_LZMA2 CHECK_CRC32 CHECK_CRC64 \
		CHECK_SHA256) \
	$(addprefix -I$(OUTSIDE)/xz-utils/src/,common $(addprefix liblzma/,api check common delta lz lzma rangecoder simple))
$(BUILD)/outside/bzip2/%.o: OUTSIDE_FLAGS = -DBZ_NO_STDIO '-Dbz_internal_error(code)=abort()'

WEB_HEADERS += $(abspath $(addprefix $(OUTSIDE)/libarchive/libarchive/,archive.h archive_entry.h))
