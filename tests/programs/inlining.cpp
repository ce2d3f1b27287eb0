// Optimised C++ in which nearly everything is inlined into main.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

namespace {

unsigned scramble(unsigned value) {
  for (int round = 0; round < 200; round++) value = (value ^ value >> 7) * 2654435761U + 1; // the hot line
  return value;
}

struct Table {
  std::map<std::string, unsigned> counts;
  void add(unsigned value) { counts[std::to_string(value % 5000)]++; }
};

} // namespace

// A leaf with no frame, whose caller a chain of frame pointers would skip.
__attribute__((noipa)) unsigned leaf(unsigned value) {
  for (int round = 0; round < 100; round++) value = value * 33 + (value >> 11);
  return value;
}

__attribute__((noipa)) unsigned middle(unsigned value) { return leaf(value) + 1; }

int main(int count, char **words) {
  std::vector<unsigned> values(count > 1 ? std::strtoul(words[1], nullptr, 10) : 1000000);
  unsigned value = 1;
  Table table;
  for (unsigned &each : values) {
    each = value = middle(scramble(value));
    table.add(value);
  }
  std::sort(values.begin(), values.end(), [](unsigned a, unsigned b) { return a % 1009 < b % 1009; });
  std::printf("%u %zu\n", values[0], table.counts.size());
}
