// Ordinary use of the standard library, most of which is inlined. It runs for so many seconds.
#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <map>
#include <random>
#include <regex>
#include <sstream>
#include <string>
#include <unordered_map>
#include <vector>

static std::string
make_text(std::mt19937 &dice)
{
	std::ostringstream text;

	for (int i = 0; i < 20000; i++)
		text << "key" << dice() % 3000 << '=' << dice() % 100000 << ' ';
	return text.str();
}

static size_t
summarize(const std::string &text)
{
	static const std::regex pair("(\\w+)=(\\d+)");
	std::unordered_map<std::string, std::vector<int>> values;
	std::map<int, std::string> by_median;

	for (std::sregex_iterator at(text.begin(), text.end(), pair), end; at != end; ++at)
		values[(*at)[1]].push_back(std::stoi((*at)[2]));
	for (auto &[key, list] : values) {
		std::sort(list.begin(), list.end());
		by_median[list[list.size() / 2]] = key;
	}
	return by_median.size();
}

int
main(int argc, char **argv)
{
	std::mt19937 dice(1);
	size_t sum = 0;

	while (argc > 1 && std::clock() < std::atof(argv[1]) * CLOCKS_PER_SEC)
		sum += summarize(make_text(dice));
	return sum == 0;
}
