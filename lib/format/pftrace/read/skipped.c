#include "format/pftrace/read/skipped.h"

#include <inttypes.h>
#include <stdio.h>

#define PREFIX "pftrace.skipped."

static const struct {
	const char *name;
	bool is_bookkeeping; /* about the recording, and in nearly every trace */
} kinds[PF_KINDS] = {
    [0] = {"other"},
    [1] = {"ftrace_events"},
    [4] = {"inode_file_map"},
    [5] = {"chrome_events"},
    [7] = {"sys_stats"},
    [9] = {"process_stats"},
    [33] = {"trace_config", true},
    [34] = {"ftrace_stats", true},
    [35] = {"trace_stats", true},
    [36] = {"synchronization_marker", true},
    [37] = {"profile_packet"},
    [38] = {"battery"},
    [39] = {"android_log"},
    [40] = {"power_rails"},
    [45] = {"system_info", true},
    [46] = {"trigger"},
    [47] = {"packages_list"},
    [48] = {"chrome_benchmark_metadata", true},
    [49] = {"perfetto_metatrace"},
    [51] = {"chrome_metadata", true},
    [52] = {"gpu_counter_event"},
    [53] = {"gpu_render_stage_event"},
    [54] = {"streaming_profile_packet"},
    [56] = {"heap_graph"},
    [61] = {"module_symbols"},
    [62] = {"vulkan_memory_event"},
    [63] = {"gpu_log"},
    [64] = {"deobfuscation_mapping"},
    [65] = {"vulkan_api_event"},
    [66] = {"perf_sample"},
    [67] = {"cpu_info"},
    [68] = {"smaps_packet"},
    [69] = {"service_event", true},
    [70] = {"initial_display_state"},
    [71] = {"gpu_mem_total_event"},
    [72] = {"extension_descriptor", true},
    [73] = {"memory_tracker_snapshot"},
    [77] = {"android_energy_estimation_breakdown"},
    [78] = {"ui_state", true},
    [82] = {"translation_table"},
    [83] = {"android_game_intervention_list"},
    [84] = {"statsd_atom"},
    [86] = {"android_system_property"},
    [89] = {"trace_uuid", true},
    [90] = {"track_event_range_of_interest", true},
    [91] = {"entity_state_residency"},
    [95] = {"etw_events"},
    [99] = {"v8_js_code"},
    [100] = {"v8_internal_code"},
    [101] = {"v8_wasm_code"},
    [102] = {"v8_reg_exp_code"},
    [103] = {"v8_code_move"},
    [107] = {"remote_clock_sync"},
    [109] = {"chrome_trigger"},
    [115] = {"kernel_wakelock_data"},
    [117] = {"generic_kernel_task_state_event"},
    [118] = {"generic_kernel_cpu_freq_event"},
    [124] = {"trace_provenance", true},
    [132] = {"journald_event"},
    [135] = {"stack_sample"},
};

void
pf_skipped_report(const struct pf_skipped *skipped, struct diag *diag)
{
	char list[DIAG_MESSAGE_SIZE] = "";
	size_t len = 0;

	for (int kind = 0; kind < PF_KINDS; kind++) {
		char name[DIAG_NAME_SIZE];

		if (!skipped->counts[kind])
			continue;
		if (kinds[kind].name)
			snprintf(name, sizeof name, PREFIX "%s", kinds[kind].name);
		else
			snprintf(name, sizeof name, PREFIX "field_%d", kind);
		diag_count(diag, name, skipped->counts[kind]);
		if (!kinds[kind].is_bookkeeping && len < sizeof list)
			len += (size_t)snprintf(list + len, sizeof list - len, "%s%" PRIu64 " %s",
			    len ? ", " : "", skipped->counts[kind], name + strlen(PREFIX));
	}
	if (len)
		diag_raise(diag, STATUS_OK, "skipped packets of kinds that are not read: %s", list);
}
