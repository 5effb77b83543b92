#include "format/pftrace/read/skipped.h"

#include <inttypes.h>
#include <stdio.h>

#define UNREAD "unread_"

/* Every kind of packet that Perfetto 58 has and that is not read. */
static const struct kind {
	uint32_t number;
	const char *name;
	bool is_bookkeeping; /* about the recording, and in nearly every trace */
} kinds[] = {
    {4, "inode_file_map"},
    {33, "trace_config", true},
    {34, "ftrace_stats", true},
    {35, "trace_stats", true},
    {36, "synchronization_marker", true},
    {37, "profile_packet"},
    {49, "perfetto_metatrace"},
    {55, "profiled_frame_symbols"},
    {56, "heap_graph"},
    {62, "vulkan_memory_event"},
    {64, "deobfuscation_mapping"},
    {65, "vulkan_api_event"},
    {68, "smaps_packet"},
    {69, "service_event", true},
    {73, "memory_tracker_snapshot"},
    {74, "streaming_allocation"},
    {75, "streaming_free"},
    {77, "android_energy_estimation_breakdown"},
    {78, "ui_state", true},
    {80, "android_camera_frame_event"},
    {81, "android_camera_session_stats"},
    {82, "translation_table"},
    {83, "android_game_intervention_list"},
    {84, "statsd_atom"},
    {88, "network_packet"},
    {89, "trace_uuid", true},
    {90, "track_event_range_of_interest", true},
    {91, "entity_state_residency"},
    {92, "network_packet_bundle"},
    {93, "surfaceflinger_layers_snapshot"},
    {94, "surfaceflinger_transactions"},
    {95, "etw_events"},
    {96, "shell_transition"},
    {97, "shell_handler_mappings"},
    {99, "v8_js_code"},
    {100, "v8_internal_code"},
    {101, "v8_wasm_code"},
    {102, "v8_reg_exp_code"},
    {103, "v8_code_move"},
    {104, "protolog_message"},
    {105, "protolog_viewer_config"},
    {106, "android_input_event"},
    {107, "remote_clock_sync"},
    {110, "pixel_modem_events"},
    {111, "pixel_modem_token_database"},
    {112, "winscope_extensions"},
    {114, "bluetooth_trace_event"},
    {115, "kernel_wakelock_data"},
    {116, "app_wakelock_bundle"},
    {117, "generic_kernel_task_state_event"},
    {118, "generic_kernel_cpu_freq_event"},
    {119, "cpu_per_uid_data"},
    {120, "generic_kernel_task_rename_event"},
    {121, "evdev_event"},
    {122, "generic_kernel_process_tree"},
    {123, "user_list"},
    {124, "trace_provenance", true},
    {125, "protovms"},
    {127, "android_aflags"},
    {128, "gpu_info"},
    {129, "generic_gpu_frequency_event"},
    {130, "interrupt_info"},
    {131, "art_process_metadata"},
    {132, "journald_event"},
    {134, "concurrent_session_event"},
    {900, "for_testing"},
    {1000, "video_frame"},
    {1001, "video_frame_error"},
    {1002, "android_process_state"},
    {1003, "android_freezer_state"},
};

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

/* Writes the name that a count has in the trailer. Returns its last part, or NULL to be silent. */
static const char *
name_count(const struct count *count, char *name)
{
	const struct kind *kind = kinds;
	int start =
	    snprintf(name, DIAG_NAME_SIZE, count->message ? "pftrace.unread." : "pftrace.skipped.");
	size_t room = DIAG_NAME_SIZE - (size_t)start;

	if (count->message && count->field) {
		snprintf(name + start, room, "%s.%s", count->message, count->field);
		return NULL;
	}
	while (kind < kinds + COUNT_OF(kinds) && kind->number != count->number)
		kind++;
	if (count->message)
		snprintf(name + start, room, "%s.field_%" PRIu32, count->message, count->number);
	else if (kind == kinds + COUNT_OF(kinds))
		snprintf(name + start, room, "field_%" PRIu32, count->number);
	else
		snprintf(name + start, room, "%s", kind->name);
	return !count->message && kind < kinds + COUNT_OF(kinds) && kind->is_bookkeeping
	    ? NULL
	    : name + start;
}

static void
report(const struct table *skipped, bool of_fields, const char *what)
{
	struct diag *diag = skipped->entries.diag;
	char list[DIAG_MESSAGE_SIZE] = "";
	size_t len = 0;

	for (size_t i = 0; i < table_count(skipped); i++) {
		const struct count *count = table_at(skipped, i);
		char name[DIAG_NAME_SIZE];

		if ((count->message != NULL) != of_fields)
			continue;

		const char *said = name_count(count, name);
		diag_count(diag, name, count->total);
		if (said && len < sizeof list)
			len += (size_t)snprintf(list + len, sizeof list - len, "%s%" PRIu64 " %s",
			    len ? ", " : "", count->total, said);
	}
	if (len)
		diag_raise(diag, STATUS_OK, "skipped %s: %s", what, list);
}

void
pf_skipped_report(const struct table *skipped)
{
	report(skipped, false, "packets of kinds that are not read");
	report(skipped, true, "fields that are not known");
}
