# Pattern rules for GNU make, from every trace to every output. See evtools(7).
#
#	include evtools.mk
#	EVFILTER = evcut -d 10us
#	all: host.json build.spall

# One more stage for every conversion, or several joined by "|".
EVFILTER ?=

# The table of formats, a word for each: reader, writer, output suffix and suffixes, with commas
# between them. The programs may lie beside this file, and not yet be on the PATH.
evtools_here := $(dir $(lastword $(MAKEFILE_LIST)))
evtools_table := $(shell PATH="$$PATH:$(evtools_here)../bin:$(evtools_here)../build/bin" \
	evtools --formats | cut -f 2- | tr '\t ' ,,)
$(if $(evtools_table),,$(error evtools is not on the PATH))

evtools_comma := ,
evtools_cells = $(subst $(evtools_comma), ,$1)
evtools_suffixes = $(patsubst .%,%,$(filter .%,$1))

evtools_writer.tsv = evstat
evtools_writer.json.gz = ev2json
evtools_options.ev2json = -l
evtools_outputs := tsv json.gz
evtools_inputs :=

define evtools_take_row
evtools_outputs += $(call evtools_suffixes,$(word 3,$1))
evtools_inputs += $(if $(filter-out -,$(word 1,$1)),$(call evtools_suffixes,$(wordlist 4,99,$1)))
evtools_writer$(word 3,$1) = $(word 2,$1)
endef
$(foreach row,$(evtools_table),$(eval $(call evtools_take_row,$(call evtools_cells,$(row)))))

# NAME.fxt gives NAME.json. But an input that is named as an output keeps its suffix, as in
# NAME.json.pftrace: rules both ways between NAME.json and NAME.pftrace would let make replace an
# original with a conversion of its conversion. ev text is the exception: its rules come last, so it is
# an input only if there is nothing to remake it from.
evtools_two_way := $(filter-out ev,$(filter $(evtools_outputs),$(evtools_inputs)))
evtools_sources := $(filter-out ev $(evtools_two_way) $(evtools_two_way:%=\%.%),$(evtools_inputs)) ev

evtools_quote = '$(subst ','\'',$1)'

evtools_command = $(strip $(evtools_writer.$1) $(evtools_options.$(evtools_writer.$1)))

# The last program learns from the stream whether the others succeeded, and -o makes the target
# only then. EVTOOLS_ORIGIN has it keep a target that was not made so, and the input's privacy.
evtools_convert = any2ev -- $(call evtools_quote,$<) $(if $(EVFILTER),| $(EVFILTER) )| \
	EVTOOLS_ORIGIN=$(call evtools_quote,$<) $(call evtools_command,$1) -o $(call evtools_quote,$@)

# An input may be an original, so these rules never remake it for each other. A target passes the
# suffixes of its input down in evtools_originals.
evtools_unless_original = $(if $(filter $1,$(evtools_originals)),test -e $(call evtools_quote,$@) || )

define evtools_rule
$(if $1,%$1.$3: evtools_originals += $2)
%$1.$3: %.$2
	$$(call evtools_unless_original,$3)$$(call evtools_convert,$3)
endef

evtools_rules = $(foreach output,$(filter-out $2 $2.gz,$(evtools_outputs)), \
	$(foreach input,$2 $2.gz $2.zst $2.xz $2.bz2 $2.lz4,$(eval $(call evtools_rule,$1,$(input),$(output)))))

$(foreach source,$(evtools_sources),$(call evtools_rules,,$(source)))
$(foreach source,$(evtools_two_way),$(call evtools_rules,.$(source),$(source)))
