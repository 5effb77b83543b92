#include "format/pftrace/read/skipped.h"

#include <inttypes.h>
#include <stdio.h>

#define UNREAD "unread_"

/* Every kind of packet that Perfetto 58 has and that is not read. */
static const struct kind {
	const char *name;
	uint32_t number;
	bool is_bookkeeping; /* about the recording, and in nearly every trace */
} kinds[] = {
    {"inode_file_map", 4},
    {"trace_config", 33, true},
    {"ftrace_stats", 34, true},
    {"trace_stats", 35, true},
    {"synchronization_marker", 36, true},
    {"perfetto_metatrace", 49},
    {"profiled_frame_symbols", 55},
    {"heap_graph", 56},
    {"vulkan_memory_event", 62},
    {"deobfuscation_mapping", 64},
    {"vulkan_api_event", 65},
    {"smaps_packet", 68},
    {"service_event", 69, true},
    {"memory_tracker_snapshot", 73},
    {"streaming_allocation", 74},
    {"streaming_free", 75},
    {"android_energy_estimation_breakdown", 77},
    {"ui_state", 78, true},
    {"android_camera_frame_event", 80},
    {"android_camera_session_stats", 81},
    {"translation_table", 82},
    {"android_game_intervention_list", 83},
    {"statsd_atom", 84},
    {"network_packet", 88},
    {"trace_uuid", 89, true},
    {"track_event_range_of_interest", 90, true},
    {"entity_state_residency", 91},
    {"network_packet_bundle", 92},
    {"surfaceflinger_layers_snapshot", 93},
    {"surfaceflinger_transactions", 94},
    {"etw_events", 95},
    {"shell_transition", 96},
    {"shell_handler_mappings", 97},
    {"v8_js_code", 99},
    {"v8_internal_code", 100},
    {"v8_wasm_code", 101},
    {"v8_reg_exp_code", 102},
    {"v8_code_move", 103},
    {"protolog_message", 104},
    {"protolog_viewer_config", 105},
    {"android_input_event", 106},
    {"pixel_modem_events", 110},
    {"pixel_modem_token_database", 111},
    {"winscope_extensions", 112},
    {"bluetooth_trace_event", 114},
    {"kernel_wakelock_data", 115},
    {"app_wakelock_bundle", 116},
    {"generic_kernel_task_state_event", 117},
    {"generic_kernel_cpu_freq_event", 118},
    {"cpu_per_uid_data", 119},
    {"generic_kernel_task_rename_event", 120},
    {"evdev_event", 121},
    {"generic_kernel_process_tree", 122},
    {"user_list", 123},
    {"trace_provenance", 124, true},
    {"protovms", 125},
    {"android_aflags", 127},
    {"gpu_info", 128},
    {"generic_gpu_frequency_event", 129},
    {"interrupt_info", 130},
    {"art_process_metadata", 131},
    {"journald_event", 132},
    {"concurrent_session_event", 134},
    {"for_testing", 900},
    {"video_frame", 1000},
    {"video_frame_error", 1001},
    {"android_process_state", 1002},
    {"android_freezer_state", 1003},
};

/* The fields that are likewise about the recording or its display, and not about any event. */
static const char *const bookkeeping_fields[] = {"collection_end_timestamp", "sampling_rate",
    "disallow_merging_with_system_tracks", "y_axis_share_key", "groups_and_limits"};

struct count {
	const char *message; /* NULL for a kind of packet */
	const char *field; /* NULL if it is unknown */
	uint32_t number;
	uint64_t total;
};

static void
add(struct table *skipped, const char *message, const char *field, uint32_t number, uint64_t more)
{
	uint64_t key[] = {(uintptr_t)message, number};
	struct count *count = table_find(skipped, STR_OF(key));

	/* The diag could not name more. */
	if (!count && table_count(skipped) >= DIAG_KINDS) {
		diag_count(skipped->entries.diag, "pftrace.skipped.other", more);
		return;
	}
	if (count || (count = table_add(skipped, STR_OF(key), NULL)))
		*count = (struct count){message, field, number, count->total + more};
}

struct table
pf_skipped_new(struct diag *diag)
{
	return table_new(sizeof(struct count), diag);
}

void
pf_skip_packet(struct table *skipped, uint32_t kind)
{
	add(skipped, NULL, NULL, kind, 1);
}

void
pf_skip_field(struct table *skipped, const char *message, const char *field, uint32_t number)
{
	add(skipped, message, field, number, 1);
}

void
pf_skip_unread(struct table *skipped, const ProtobufCMessage *message)
{
	const ProtobufCMessageDescriptor *type = message->descriptor;

	for (unsigned i = 0; i < message->n_unknown_fields; i++)
		add(skipped, type->short_name, NULL, message->unknown_fields[i].tag, 1);
	for (const ProtobufCFieldDescriptor *field = type->fields;
	     field < type->fields + type->n_fields; field++) {
		const void *quantifier = (const char *)message + field->quantifier_offset;
		const ProtobufCMessage *const *inner =
		    (const void *)((const char *)message + field->offset);
		bool is_repeated = field->label == PROTOBUF_C_LABEL_REPEATED;
		size_t count;

		if (field->type == PROTOBUF_C_TYPE_MESSAGE) {
			count = is_repeated ? *(const size_t *)quantifier : *inner != NULL;
			if (is_repeated)
				inner = (const void *)*inner;
			for (size_t i = 0; i < count; i++)
				pf_skip_unread(skipped, inner[i]);
		} else if (*field->name == 'u' && !strncmp(field->name, UNREAD, strlen(UNREAD))) {
			count =
			    is_repeated ? *(const size_t *)quantifier : load_u32(quantifier) != 0;
			if (count)
				add(skipped, type->short_name, field->name + strlen(UNREAD),
				    field->id, count);
		}
	}
}

/* Its name is NULL if it is unknown. */
static struct kind
kind_of(const struct count *count)
{
	struct kind kind = {count->field};

	for (size_t i = 0; !count->message && i < COUNT_OF(kinds); i++) {
		if (kinds[i].number == count->number)
			return kinds[i];
	}
	for (size_t i = 0; count->field && i < COUNT_OF(bookkeeping_fields); i++)
		kind.is_bookkeeping |= strcmp(bookkeeping_fields[i], count->field) == 0;
	return kind;
}

void
pf_skipped_report(const struct table *skipped)
{
	struct diag *diag = skipped->entries.diag;

	TABLE_EACH (const struct count, count, skipped) {
		struct kind kind = kind_of(count);
		char unknown[sizeof "field_4294967295"], name[DIAG_NAME_SIZE];

		snprintf(unknown, sizeof unknown, "field_%" PRIu32, count->number);

		const char *last = kind.name ? kind.name : unknown;
		if (count->message)
			snprintf(name, sizeof name, "pftrace.unread.%s.%s", count->message, last);
		else
			snprintf(name, sizeof name, "pftrace.skipped.%s", last);
		if (kind.is_bookkeeping)
			diag_count_note(diag, name, count->total);
		else if (count->field)
			diag_count(diag, name, count->total);
		else
			diag_skip(diag, name, count->total, "skipped the %s %s, which is not read",
			    count->message ? "unknown field" : "packet",
			    strchr(name + strlen("pftrace."), '.') + 1);
	}
}
