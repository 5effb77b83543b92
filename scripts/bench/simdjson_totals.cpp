// The benchmark's peer for reading JSON: the count and total duration of each name in a Chrome
// trace. It uses simdjson's fastest interface, On-Demand, and looks at only three keys of an event.
#include <cstdio>
#include <simdjson.h>
#include <string_view>
#include <unordered_map>

namespace json = simdjson::ondemand;

struct Slice {
	std::string_view name;
	double microseconds = 0;
};

struct Total {
	long count = 0;
	double microseconds = 0;
};

static bool
read_slice(json::object event, Slice &slice)
{
	bool is_slice = false;

	for (auto member : event) {
		json::raw_json_string key = member.key();

		if (key == "ph")
			is_slice = std::string_view(member.value()) == "X";
		else if (key == "name")
			slice.name = member.value();
		else if (key == "dur")
			slice.microseconds = member.value();
	}
	return is_slice;
}

int
main(int argc, char **argv)
{
	if (argc != 2) {
		std::fputs("usage: simdjson_totals trace.json\n", stderr);
		return 2;
	}
	simdjson::padded_string bytes = simdjson::padded_string::load(argv[1]);
	json::parser parser;
	json::document root = parser.iterate(bytes);
	std::unordered_map<std::string_view, Total> by_name;

	for (json::object event : root["traceEvents"]) {
		Slice slice;

		if (!read_slice(event, slice))
			continue;
		Total &total = by_name[slice.name];
		total.count++;
		total.microseconds += slice.microseconds;
	}
	for (const auto &[name, total] : by_name)
		std::printf("%ld\t%.0f\t%.*s\n", total.count, 1000 * total.microseconds,
		    static_cast<int>(name.size()), name.data());
}
