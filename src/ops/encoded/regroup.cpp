#include "ops/encoded/regroup.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>
#include <vector>

#include "cpu/thread_pool.hpp"
#include "ops/encoded/indices.hpp"

namespace suanzi::encoded {
namespace {

struct Entry {
  int64_t key;
  int64_t source;
};

// The highest few of the keys' low `bits`: about as many values as there are keys, while the counts fit a cache.
struct Digit {
  Digit(int bits, size_t count) {
    const int width = std::min({bits, static_cast<int>(std::bit_width(count)), 11});
    shift = bits - width;
    ends.resize(size_t{1} << width);
  }

  // Deals entries out by this digit, keeping their order. Afterwards `ends` has the end of each value's run.
  template <class Read, class Write>
  void deal(size_t count, const Read& read, const Write& write) {
    const auto of = [&](const Entry& entry) { return entry.key >> shift & (ends.size() - 1); };
    for (size_t i = 0; i < count; ++i) ++ends[of(read(i))];
    std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), size_t{0});
    for (size_t i = 0; i < count; ++i) write(ends[of(read(i))]++, read(i));
  }
  size_t start(size_t value) const { return value == 0 ? 0 : ends[value - 1]; }

  int shift;
  std::vector<size_t> ends;
};

constexpr size_t kShortRun = 24;

// Leaves only runs of kShortRun out of order. The keys differ in their low `bits` alone.
void sort_roughly(std::span<Entry> entries, int bits, Entry* spare) {
  if (entries.size() <= kShortRun || bits == 0) return;
  Digit digit(bits, entries.size());
  std::ranges::copy(entries, spare);
  digit.deal(entries.size(), [&](size_t i) { return spare[i]; }, [&](size_t i, Entry entry) { entries[i] = entry; });
  for (size_t value = 0; value < digit.ends.size(); ++value) {
    const size_t start = digit.start(value), count = digit.ends[value] - start;
    if (count > kShortRun) sort_roughly(entries.subspan(start, count), digit.shift, spare);
  }
}

// Stable, so that repeated entries are summed in the order given.
void sort_run(std::span<int64_t> keys, std::span<int64_t> sources, int bits) {
  const auto memory = std::make_unique_for_overwrite<Entry[]>(2 * keys.size());
  const std::span<Entry> entries(memory.get(), keys.size());
  for (size_t i = 0; i < keys.size(); ++i) entries[i] = {keys[i], sources[i]};
  sort_roughly(entries, bits, memory.get() + keys.size());
  for (size_t i = 0; i < keys.size(); ++i) {
    size_t place = i;
    for (; place > 0 && keys[place - 1] > entries[i].key; --place) {
      keys[place] = keys[place - 1];
      sources[place] = sources[place - 1];
    }
    keys[place] = entries[i].key;
    sources[place] = entries[i].source;
  }
}

}  // namespace

Regrouping::Regrouping(Tensor keys, int64_t bound) : keys_(std::move(keys)) {
  if (std::ranges::is_sorted(span_of(keys_))) {
    join_neighbours();
  } else if (bound <= 2 * keys_.size()) {
    group_by_table(bound);
  } else {
    sort(bound);
    join_neighbours();
  }
}

Tensor Regrouping::operator()(const Tensor& values) const {
  const Tensor ordered = sources_.defined() ? picked(values, sources_) : values;
  return targets_.defined() ? summed(ordered, targets_, keys_.size()) : ordered;
}

void Regrouping::group_by_table(int64_t bound) {
  const Tensor table = new_indices(bound);
  const std::span<int64_t> slots = span_of(table), given = span_of(keys_);
  std::ranges::fill(slots, 0);
  for (int64_t key : given) slots[key] = 1;
  targets_ = std::exchange(keys_, new_indices(std::ranges::count(slots, 1)));
  const std::span<int64_t> keys = span_of(keys_);
  for (int64_t key = 0, count = 0; key < bound; ++key) {
    if (slots[key] != 0) keys[slots[key] = count++] = key;
  }
  for (int64_t& key : given) key = slots[key];
  if (keys.size() < given.size()) return;
  sources_ = new_indices(keys_.size());
  const std::span<int64_t> sources = span_of(sources_);
  for (size_t i = 0; i < given.size(); ++i) sources[given[i]] = static_cast<int64_t>(i);
  targets_ = {};
}

void Regrouping::sort(int64_t bound) {
  const Tensor unsorted = std::exchange(keys_, new_indices(keys_.size()));
  sources_ = new_indices(keys_.size());
  const std::span<int64_t> given = span_of(unsorted), keys = span_of(keys_), sources = span_of(sources_);
  Digit digit(std::bit_width(static_cast<uint64_t>(bound - 1)), given.size() / 1024);
  const auto write = [&](size_t i, Entry entry) {
    keys[i] = entry.key;
    sources[i] = entry.source;
  };
  digit.deal(given.size(), [&](size_t i) { return Entry{given[i], static_cast<int64_t>(i)}; }, write);
  cpu::parallel_ranges(std::ssize(digit.ends), 10.0 * static_cast<double>(given.size()), [&](int64_t from, int64_t to) {
    for (int64_t value = from; value < to; ++value) {
      const size_t start = digit.start(value), count = digit.ends[value] - start;
      sort_run(keys.subspan(start, count), sources.subspan(start, count), digit.shift);
    }
  });
}

void Regrouping::join_neighbours() {
  const std::span<int64_t> given = span_of(keys_);
  int64_t repeats = 0;
  for (size_t i = 1; i < given.size(); ++i) repeats += given[i] == given[i - 1] ? 1 : 0;
  if (repeats == 0) return;
  targets_ = std::exchange(keys_, new_indices(keys_.size() - repeats));
  const std::span<int64_t> keys = span_of(keys_);
  int64_t last = -1, previous = -1;
  for (int64_t& key : given) {
    last += key == previous ? 0 : 1;
    keys[last] = previous = std::exchange(key, last);
  }
}

}  // namespace suanzi::encoded
