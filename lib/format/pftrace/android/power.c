/* The battery and the power rails, as counters with Perfetto's names. */

#include <math.h>

#include "format/pftrace/android/android.pb-c.h"
#include "format/pftrace/read/payloads.h"

/* What the rails of Pixel phones supply, by the end of their names. */
static const char *const supplies[][2] = {{"M_VDD_CPUCL0", "cpu.little"},
    {"M_VDD_CPUCL0_M", "cpu.little.mem"}, {"M_VDD_CPUCL1", "cpu.mid"},
    {"M_VDD_CPUCL1_M", "cpu.mid.mem"}, {"M_VDD_CPUCL2", "cpu.big"}, {"M_VDD_INT", "system.fabric"},
    {"M_VDD_TPU", "tpu"}, {"M_VDD_MIF", "memory.interface"}, {"S_VDD_G3D", "gpu"},
    {"S_VDD_G3D_L2", "gpu.l2"}, {"S_VDDQ_MEM", "ddr.a"}, {"S_VDD2L", "ddr.b"},
    {"S_VDD2L_MEM", "ddr.b"}, {"S_VDD2H_MEM", "ddr.c"}, {"S_VDD_AOC", "aoc.logic"},
    {"S_VDD_AOC_RET", "aoc.memory"}, {"S_VDD_CAM", "multimedia"}, {"S_GNSS_CORE", "gps"},
    {"S_UDFPS", "udfps"}, {"S_PLL_MIPI_UFS", "ufs"}, {"VSYS_PWR_DISP", "display"},
    {"VSYS_PWR_DISPLAY", "display"}, {"VSYS_PWR_MODEM", "modem"}, {"VSYS_PWR_WLAN_BT", "wifi.bt"},
    {"VSYS_PWR_MMWAVE", "mmwave"}, {"VSYS_PWR_RFFE", "radio.frontend"},
    {"VSYS_PWR_CAMERA", "camera"}, {"M_DISP", "ldo.main.a.display"}, {"M_LLDO1", "ldo.main.a"},
    {"M_LLDO2", "ldo.main.b"}, {"S_LLDO1", "ldo.sub"}};

static void
put_battery(
    struct pf_reader *reader, const Pf__Battery *battery, struct text what, struct pf_value value)
{
	text_keep(&reader->name, TEXT("batt."));
	text_add_bytes(&reader->name, str_from_binary(battery->name));
	text_add(&reader->name, battery->name.len ? TEXT(".") : TEXT(""));
	text_add(&reader->name, what);
	pf_put_counter(reader, pf_at_system(reader), text_in(&reader->name), value, TEXT(""));
}

void
pf_read_battery(struct pf_reader *reader, const void *message)
{
	const Pf__Battery *given = message;

	if (given->has_charge_counter_uah)
		put_battery(
		    reader, given, TEXT("charge_uah"), pf_integer(given->charge_counter_uah));
	if (given->has_energy_counter_uwh)
		put_battery(
		    reader, given, TEXT("energy_uwh"), pf_integer(given->energy_counter_uwh));
	if (given->has_capacity_percent)
		put_battery(reader, given, TEXT("capacity_pct"), pf_real(given->capacity_percent));
	if (given->has_current_ua)
		put_battery(reader, given, TEXT("current_ua"), pf_integer(given->current_ua));
	if (given->has_current_avg_ua)
		put_battery(
		    reader, given, TEXT("current.avg_ua"), pf_integer(given->current_avg_ua));
	if (given->has_voltage_uv)
		put_battery(reader, given, TEXT("voltage_uv"), pf_integer(given->voltage_uv));
	if (given->has_current_ua && given->has_voltage_uv)
		put_battery(reader, given, TEXT("power_mw"),
		    pf_real(fabs((double)given->current_ua * (double)given->voltage_uv / 1e9)));
}

/* Its descriptor may come after its values, and gives it a better name. */
static struct pf_track *
find_rail(struct pf_reader *reader, uint64_t session, uint32_t index)
{
	uint64_t key[] = {KEY_POWER_RAIL, session, index};
	struct pf_track *rail = pf_track_of_key(&reader->tracks, STR_OF(key));

	if (rail && !rail->home) {
		rail->home = pf_at_system(reader).place;
		text_keep(&rail->name, TEXT("power.rail "));
		text_add_uint(&rail->name, index);
		text_keep(&rail->unit, TEXT("uWs"));
	}
	return rail;
}

static void
describe_rail(struct pf_track *rail, const Pf__Rail *given)
{
	struct str name = str_from_binary(given->rail_name);
	size_t i = 0;

	while (i < COUNT_OF(supplies) && !str_ends(name, str_from(supplies[i][0])))
		i++;
	text_keep(&rail->name, i < COUNT_OF(supplies) ? TEXT("power.rails.") : TEXT("power."));
	text_add_bytes(&rail->name, i < COUNT_OF(supplies) ? str_from(supplies[i][1]) : name);
	text_add(&rail->name, i < COUNT_OF(supplies) ? TEXT("") : TEXT("_uws"));
	text_of(&rail->description, name);
	text_add(&rail->description, given->subsys_name.len ? TEXT(", ") : TEXT(""));
	text_add_bytes(&rail->description, str_from_binary(given->subsys_name));
}

void
pf_read_power_rails(struct pf_reader *reader, const void *message)
{
	const Pf__PowerRails *rails = message;
	struct pf_reading packet_time = reader->time;

	for (size_t i = 0; i < rails->n_rail_descriptor; i++) {
		struct pf_track *rail =
		    find_rail(reader, rails->session_uuid, rails->rail_descriptor[i]->index);

		if (rail)
			describe_rail(rail, rails->rail_descriptor[i]);
	}
	for (size_t i = 0; i < rails->n_energy_data; i++) {
		const Pf__Energy *given = rails->energy_data[i];

		reader->time = packet_time;
		if (given->has_timestamp_ms)
			pf_set_time(reader, BOOTTIME_CLOCK, given->timestamp_ms, 1000000);
		pf_put_value(reader, find_rail(reader, rails->session_uuid, given->index),
		    pf_product(given->energy, 1), TEXT(""));
	}
}
