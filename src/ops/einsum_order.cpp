#include "ops/einsum_order.hpp"

#include <bit>
#include <limits>
#include <tuple>

namespace suanzi {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

double volume_of(const LabelSet& labels, const LabelLengths& lengths) {
  const LabelSet word(~uint64_t{0});
  double volume = 1;
  for (int first = 0; first < kLabelCount; first += 64) {
    for (uint64_t bits = (labels >> first & word).to_ullong(); bits != 0; bits &= bits - 1) {
      volume *= static_cast<double>(lengths[first + std::countr_zero(bits)]);
    }
  }
  return volume;
}

// Finds the cheapest way to contract each subset of the inputs, from the cheapest ways for its parts.
class BestOrder {
 public:
  BestOrder(const std::vector<LabelSet>& inputs, const LabelSet& output, const LabelLengths& lengths)
      : input_count_(static_cast<int>(inputs.size())), subsets_(size_t{1} << inputs.size()) {
    const unsigned everything = subsets_.size() - 1;
    std::vector<LabelSet> labels(subsets_.size());
    for (unsigned set = 1; set <= everything; ++set)
      labels[set] = labels[set & (set - 1)] | inputs[std::countr_zero(set)];
    for (unsigned set = 1; set <= everything; ++set) {
      subsets_[set].kept = labels[set] & (output | labels[everything ^ set]);
      if (!std::has_single_bit(set)) choose_split(set, lengths);
    }
    emit(everything);
  }

  std::vector<Contraction> order;

 private:
  struct Subset {
    LabelSet kept;
    double cost = 0;
    unsigned left = 0;
  };

  void choose_split(unsigned set, const LabelLengths& lengths) {
    Subset& whole = subsets_[set];
    // The left part never has the last input, so each split is seen once.
    const unsigned rest = set ^ std::bit_floor(set);
    whole.cost = kInfinity;
    whole.left = rest;
    if (whole.kept.count() > kMaxRank) return;
    for (unsigned left = rest; left != 0; left = (left - 1) & rest) {
      const Subset &a = subsets_[left], &b = subsets_[set ^ left];
      const double cost = a.cost + b.cost + volume_of(a.kept | b.kept, lengths);
      if (cost < whole.cost) std::tie(whole.cost, whole.left) = std::pair(cost, left);
    }
  }

  int emit(unsigned set) {
    if (std::has_single_bit(set)) return std::countr_zero(set);
    const int left = emit(subsets_[set].left), right = emit(set ^ subsets_[set].left);
    order.push_back({left, right, subsets_[set].kept});
    return input_count_ + static_cast<int>(order.size()) - 1;
  }

  int input_count_;
  std::vector<Subset> subsets_;
};

// Of the pairs that share a label, the one whose contraction frees the most memory.
Contraction best_pair(const std::vector<LabelSet>& terms, const std::vector<int>& live, const LabelSet& output,
                      const LabelLengths& lengths) {
  LabelSet in_one, in_two, in_three;
  for (int term : live) {
    in_three |= in_two & terms[term];
    in_two |= in_one & terms[term];
    in_one |= terms[term];
  }
  // Looking no further keeps thousands of operands quick.
  const size_t candidates = std::min<size_t>(live.size(), kLabelCount);
  Contraction best = {};
  std::tuple<bool, bool, double, double> best_score;
  for (size_t j = 1; j < candidates; ++j) {
    for (size_t i = 0; i < j; ++i) {
      const LabelSet &a = terms[live[i]], &b = terms[live[j]];
      const LabelSet kept = (a ^ b) | (a & b & (output | in_three));
      const double growth = volume_of(kept, lengths) - volume_of(a, lengths) - volume_of(b, lengths);
      const std::tuple score(kept.count() > kMaxRank, (a & b).none(), growth, volume_of(a | b, lengths));
      if (j == 1 || score < best_score) {
        best = {live[i], live[j], kept};
        best_score = score;
      }
    }
  }
  return best;
}

std::vector<Contraction> greedy_order(std::vector<LabelSet> terms, const LabelSet& output,
                                      const LabelLengths& lengths) {
  std::vector<int> live;
  while (live.size() < terms.size()) live.push_back(static_cast<int>(live.size()));
  std::vector<Contraction> order;
  while (live.size() > 1) {
    const Contraction pair = best_pair(terms, live, output, lengths);
    *std::find(live.begin(), live.end(), pair.left) = static_cast<int>(terms.size());
    std::erase(live, pair.right);
    terms.push_back(pair.kept);
    order.push_back(pair);
  }
  return order;
}

}  // namespace

std::vector<Contraction> contraction_order(const std::vector<LabelSet>& inputs, const LabelSet& output,
                                           const LabelLengths& lengths) {
  if (inputs.size() > kMostForBestOrder) return greedy_order(inputs, output, lengths);
  return BestOrder(inputs, output, lengths).order;
}

}  // namespace suanzi
