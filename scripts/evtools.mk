# Pattern rules for GNU make, from every trace to every output. See evtools(7).
#
#	include evtools.mk
#	EVFILTER = evcut -d 10us
#	all: host.json build.spall

# One more stage for every conversion, or several joined by "|".
EVFILTER ?=

# NAME.fxt gives NAME.json.
evtools_sources = xplane.pb fxt ftf cpuprofile data spe perfetto-trace ev
# These are outputs too, so NAME.json gives NAME.json.pftrace. Rules both ways between NAME.json
# and NAME.pftrace would let make replace an original with a conversion of its conversion.
evtools_two_way = json pftrace spall

evtools_writer.json = ev2json
evtools_writer.json.gz = ev2json
evtools_writer.pftrace = ev2pftrace
evtools_writer.spall = ev2spall
evtools_writer.folded = ev2fold
evtools_writer.tsv = evstat
evtools_writer.ev = any2ev
evtools_outputs = json json.gz pftrace spall folded tsv ev

evtools_quote = '$(subst ','\'',$1)'

# The last program learns from the stream whether the others succeeded, and -o makes the target
# only then.
define evtools_rule
%$1.$3: %.$2
	any2ev -- $$(call evtools_quote,$$<) $$(if $$(EVFILTER),| $$(EVFILTER) )| $$(evtools_writer.$3) -o $$(call evtools_quote,$$@)
endef

evtools_rules = $(foreach output,$(filter-out $2 $2.gz,$(evtools_outputs)), \
	$(foreach input,$2 $2.gz $2.zst,$(eval $(call evtools_rule,$1,$(input),$(output)))))

$(foreach source,$(evtools_sources),$(call evtools_rules,,$(source)))
$(foreach source,$(evtools_two_way),$(call evtools_rules,.$(source),$(source)))
