#include "plan/row_blocks.hpp"

#include <algorithm>
#include <bit>
#include <map>

#include "core/layout.hpp"
#include "ir/primitives.hpp"
#include "ir/trace.hpp"
#include "plan/block_body.hpp"
#include "plan/point_axes.hpp"

namespace suanzi {
namespace {

using ir::Node;
using ir::Primitive;
using Use = PointUse::Kind;

// Nodes run group by group. Those outside regions, which have no points, come first in each stage. A sum over the
// points is complete only in the next stage.
struct Group {
  int stage = 0;
  int64_t points = 0;

  auto operator<=>(const Group&) const = default;
};

class Fuser {
 public:
  Fuser(const ir::Computation& computation, const std::vector<int64_t>& point_counts, std::vector<Region>& regions)
      : graph_(*computation.graph),
        regions_(regions),
        groups_(graph_.size()),
        summing_(graph_.size()),
        uses_(graph_.size()),
        leaves_(graph_.size()),
        outer_(graph_.size()) {
    const std::vector<int> live = graph_.ancestors(computation.results);
    for (int id : computation.results) ++uses_[id];
    for (int id : live) {
      for (int operand : graph_[id].operands) ++uses_[operand];
    }
    std::map<Group, std::vector<int>> members;
    for (int id : live) members[groups_[id] = choose_group(id, point_counts)].push_back(id);
    find_leavers(live, computation.results);
    for (const auto& [group, nodes] : members) {
      const auto is_product = [&](int id) { return graph_[id].primitive == Primitive::matmul; };
      if (group.points > 0 && std::any_of(nodes.begin(), nodes.end(), is_product)) {
        emit_region(group.points, nodes);
      } else {
        for (int id : nodes) emit_outside(id);
      }
    }
    result_.graph = trace_.graph();
    for (int id : computation.results) result_.results.push_back(trace_.node_of(outer_[id]));
  }

  const ir::Computation& result() const { return result_; }

 private:
  bool is_sum(int id) const { return summing_[id] != Summing::none; }
  // Whether a node's value is at hand, block by block, in a group.
  bool is_inside(int id, Group group) const { return group.points > 0 && groups_[id] == group && !is_sum(id); }

  bool joins_sums(const Node& node) const {
    const bool adds = node.primitive == Primitive::elementwise && static_cast<Opcode>(node.code) == Opcode::add;
    const auto is_lone_sum = [&](int id) {
      return is_sum(id) && uses_[id] == 1 && groups_[id] == groups_[node.operands[0]];
    };
    return (adds || node.primitive == Primitive::permute || node.primitive == Primitive::reshape) &&
           std::ranges::all_of(node.operands, is_lone_sum);
  }

  Group choose_group(int id, const std::vector<int64_t>& point_counts) {
    const Node& node = graph_[id];
    if (joins_sums(node) && point_axis(node.shape, groups_[node.operands[0]].points) < 0) {
      summing_[id] = Summing::joined;
      return groups_[node.operands[0]];
    }
    const PointUse use = point_use(graph_, id, point_counts);
    Group group{0, use.kind == Use::none ? 0 : use.points};
    // A view of what lies outside costs nothing there.
    if (ir::is_view(node.primitive) && !is_inside(node.operands[0], groups_[node.operands[0]])) group.points = 0;
    if (use.kind == Use::summed) summing_[id] = Summing::term;
    for (int operand : node.operands) {
      const Group from = groups_[operand];
      const bool waits = from.points > 0 && (from.points != group.points || is_sum(operand));
      group.stage = std::max(group.stage, from.stage + (waits ? 1 : 0));
    }
    return group;
  }

  // A view that leaves its region is taken again outside, of the value that it views.
  void find_leavers(const std::vector<int>& live, const std::vector<int>& results) {
    for (int id : results) leaves_[id] = true;
    for (auto id = live.rbegin(); id != live.rend(); ++id) {
      if (summing_[*id] == Summing::joined) continue;
      const bool passes_on = leaves_[*id] && ir::is_view(graph_[*id].primitive);
      for (int operand : graph_[*id].operands) {
        if (passes_on || !is_inside(operand, groups_[*id])) leaves_[operand] = true;
      }
    }
  }

  void emit_outside(int id) {
    std::vector<Tensor> operands;
    for (int operand : graph_[id].operands) operands.push_back(outer_[operand]);
    outer_[id] = trace_.emit_like(graph_[id], operands);
  }

  Cut cut_out(const std::vector<int>& nodes) const {
    Cut cut{nodes, {}, {}};
    for (int id : nodes) {
      for (int operand : graph_[id].operands) {
        if (!is_inside(operand, groups_[id]) && summing_[id] != Summing::joined) cut.inputs.push_back(operand);
      }
      if (leaves_[id] && (is_sum(id) || !ir::is_view(graph_[id].primitive))) cut.results.push_back(id);
    }
    std::sort(cut.inputs.begin(), cut.inputs.end());
    cut.inputs.erase(std::unique(cut.inputs.begin(), cut.inputs.end()), cut.inputs.end());
    return cut;
  }

  // A block's widest value should sit in the L1 cache between one kernel and the next, and be whole panels of a
  // product wide. Few points still make a few blocks, for the threads' sake.
  int64_t choose_block(int64_t points, const std::vector<int>& nodes) const {
    constexpr int64_t kValueBytes = 16 << 10, kPanelBytes = 256;
    int64_t point_bytes = 1, size = 4;
    for (int id : nodes) {
      const Node& node = graph_[id];
      if (is_sum(id) || ir::is_view(node.primitive)) continue;
      point_bytes = std::max(point_bytes, element_count(node.shape) / points * size_of(node.dtype));
      if (node.primitive == Primitive::matmul) size = size_of(node.dtype);
    }
    const int64_t panel = kPanelBytes / size;
    const int64_t block = std::max(std::min(kValueBytes / point_bytes, points / 4) / panel, int64_t{1}) * panel;
    return std::min(block, points);
  }

  void emit_region(int64_t points, const std::vector<int>& nodes) {
    const Cut cut = cut_out(nodes);
    Region region{points, choose_block(points, nodes), 1, {}, {}, {}, {}};
    const int64_t blocks = ceil_divide(points, region.block);
    region.shares = static_cast<int64_t>(
        std::bit_floor<uint64_t>(std::clamp(blocks / 8, std::min<int64_t>(blocks, 2), int64_t{64})));
    region.body = block_body(graph_, summing_, cut, region, region.block);
    if (points % region.block != 0) region.last_body = block_body(graph_, summing_, cut, region, points % region.block);

    Node whole{Primitive::blocks, DType::boolean, {}, {}, std::ssize(regions_)};
    for (int id : cut.inputs) {
      whole.operands.push_back(trace_.node_of(outer_[id]));
      region.input_axes.push_back(point_axis(graph_[id].shape, points));
    }
    const int blocks_id = trace_.graph()->add(std::move(whole));
    // The scheduler finds the parts straight after their node.
    for (int id : cut.results) {
      Node part{Primitive::part, graph_[id].dtype, graph_[id].shape, {blocks_id}, std::ssize(region.result_axes)};
      region.result_axes.push_back(point_axis(part.shape, points));
      if (is_sum(id)) {
        part.shape.insert(0, region.shares);
        part.dtype = accumulator_of(part.dtype, region);
      }
      outer_[id] = trace_.emit(std::move(part));
    }
    for (int id : nodes) {
      if (!leaves_[id]) continue;
      if (is_sum(id)) {
        outer_[id] = ir::reshape(ir::cast(ir::reduce(Opcode::add, outer_[id], 1), graph_[id].dtype), graph_[id].shape);
      } else if (ir::is_view(graph_[id].primitive)) {
        emit_outside(id);
      }
    }
    regions_.push_back(std::move(region));
  }

  const ir::Graph& graph_;
  std::vector<Region>& regions_;
  ir::Trace trace_{{}};
  std::vector<Group> groups_;
  std::vector<Summing> summing_;
  std::vector<int> uses_;
  std::vector<bool> leaves_;  // whether a node's value is needed outside its group
  std::vector<Tensor> outer_;
  ir::Computation result_;
};

}  // namespace

ir::Computation fuse_row_blocks(const ir::Computation& computation, const std::vector<int64_t>& point_counts,
                                std::vector<Region>& regions) {
  return Fuser(computation, point_counts, regions).result();
}

}  // namespace suanzi
