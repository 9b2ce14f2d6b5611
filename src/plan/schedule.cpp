#include "plan/schedule.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <unordered_map>

#include "core/fail.hpp"
#include "ir/graph.hpp"
#include "plan/buffers.hpp"
#include "plan/fusion.hpp"
#include "plan/lower.hpp"
#include "plan/row_blocks.hpp"
#include "plan/simplify.hpp"
#include "suanzi/tensor.hpp"

namespace suanzi {
namespace {

using ir::Node;
using ir::Primitive;

std::optional<Access> with_strides(Access access, const std::optional<Dims>& strides) {
  if (!strides) return std::nullopt;
  access.strides = *strides;
  return access;
}

// Where a view's elements are, given where its operand's are. A reshape may have no such place.
std::optional<Access> through_view(const Node& view, const Dims& operand_shape, Access access) {
  switch (view.primitive) {
    case Primitive::broadcast:
      return with_strides(access, broadcast_strides(operand_shape, access.strides, view.shape));
    case Primitive::permute:
      return with_strides(access, permuted(access.strides, view.per_axis(0)));
    case Primitive::diagonal:
      return with_strides(access, diagonal_strides(access.strides));
    case Primitive::slice:
      access.offset += slice_strides(access.strides, view.per_axis(0), view.per_axis(1));
      return access;
    default:
      return with_strides(access, reshaped_strides(operand_shape, access.strides, view.shape));
  }
}

// Where a node's operand would have to be for the node to be at `access`, if it only rearranges that operand.
std::optional<Access> back_through_view(const Node& node, const Dims& operand_shape, const Access& access) {
  if (node.primitive == Primitive::permute) {
    return with_strides(access, permuted(access.strides, inverse_permutation(node.per_axis(0))));
  }
  if (node.primitive != Primitive::reshape) return std::nullopt;
  return with_strides(access, reshaped_strides(node.shape, access.strides, operand_shape));
}

Program copy_program(const Dims& shape, const Access& from) {
  return {shape, {from}, {{Instruction::Kind::load, from.dtype, 0}}};
}

class Scheduler {
 public:
  Scheduler(const Problem& problem, const ir::Computation& computation, const std::vector<Region>& regions)
      : problem_(problem),
        graph_(*computation.graph),
        results_(computation.results),
        regions_(regions),
        workspace_buffer_(static_cast<int>(problem.inputs.size() + problem.outputs.size())),
        roles_(assign_roles(computation)),
        wishes_(graph_.size()),
        places_(graph_.size()) {}

  Schedule finish() {
    const auto input_count = static_cast<int>(problem_.inputs.size());
    const auto output = [&](size_t i) {
      return Access{input_count + static_cast<int>(i), problem_.outputs[i].dtype, 0, problem_.outputs[i].strides};
    };
    const auto is_empty = [](const Layout& layout) { return element_count(layout.shape) == 0; };
    if (!std::all_of(problem_.outputs.begin(), problem_.outputs.end(), is_empty)) {
      std::vector<Access> homes;
      for (size_t i = 0; i < results_.size(); ++i)
        homes.push_back(problem_.staged ? temporary(results_[i]) : output(i));
      choose_homes(homes);
      for (int id = 0; id < graph_.size(); ++id) {
        if (roles_[id] == Role::placed) places_[id] = place(id);
      }
      for (size_t i = 0; i < results_.size(); ++i) store(results_[i], homes[i]);
      for (size_t i = 0; i < results_.size() && problem_.staged; ++i) {
        emit_map(copy_program(problem_.outputs[i].shape, homes[i]), output(i));
      }
    }
    schedule_.sharing = find_sharing(schedule_.kernels, input_count);
    schedule_.temporary_bytes = pack_temporaries(schedule_.kernels, workspace_buffer_, temporary_bytes_);
    return std::move(schedule_);
  }

 private:
  Access temporary(DType dtype, const Dims& shape) {
    const int buffer = workspace_buffer_ + static_cast<int>(temporary_bytes_.size());
    temporary_bytes_.push_back(element_count(shape) * size_of(dtype));
    return {buffer, dtype, 0, row_major_strides(shape)};
  }
  Access temporary(int id) { return temporary(graph_[id].dtype, graph_[id].shape); }

  // Where a node's kernel writes.
  Access home(int id) {
    std::optional<Access>& wish = wishes_[id];
    if (!wish) wish = temporary(id);
    return *wish;
  }

  template <class Visit>
  void for_each_part(int concat, const Visit& visit) {
    const int axis = static_cast<int>(graph_[concat].code);
    Access access = home(concat);
    for (int part : graph_[concat].operands) {
      visit(part, access);
      access.offset += graph_[part].shape[axis] * access.strides[axis];
    }
  }

  // Hands destinations down from the results, so that kernels write where their values are wanted and nothing is
  // copied.
  void choose_homes(const std::vector<Access>& result_homes) {
    const auto wish = [&](int id, const std::optional<Access>& access) {
      if (!wishes_[id]) wishes_[id] = access;
    };
    for (size_t i = 0; i < results_.size(); ++i) wish(results_[i], result_homes[i]);
    for (int id = graph_.size() - 1; id >= 0; --id) {
      const Node& node = graph_[id];
      if (roles_[id] != Role::placed) continue;
      if (node.primitive == Primitive::concat) {
        for_each_part(id, wish);
      } else if (node.primitive == Primitive::matmul && node.operands.size() > 2) {
        wish(node.operands[2], home(id));
      } else if (const std::optional<Access>& wanted = wishes_[id]; wanted && ir::is_view(node.primitive)) {
        wish(node.operands[0], back_through_view(node, graph_[node.operands[0]].shape, *wanted));
      }
    }
  }

  // Emits whatever puts a node in memory, and says where.
  Access place(int id) {
    const Node& node = graph_[id];
    if (node.primitive == Primitive::input) {
      return {static_cast<int>(node.code), node.dtype, 0, problem_.inputs[node.code].strides};
    }
    if (node.primitive == Primitive::iota) return {kPositions, node.dtype, 0, row_major_strides(node.shape)};
    if (ir::is_view(node.primitive)) return place_view(id);
    if (element_count(node.shape) > 0 && node.primitive != Primitive::part) emit_kernel(id, home(id));
    return home(id);
  }

  Access place_view(int id) {
    const int operand = graph_[id].operands[0];
    const Dims& shape = graph_[operand].shape;
    if (const auto access = through_view(graph_[id], shape, place_of(operand))) return *access;
    // A reshape that has to copy does so straight to its home, unless that is strided too.
    const Access first_choice = home(id);
    const std::optional<Access> unshaped = back_through_view(graph_[id], shape, first_choice);
    Access target = unshaped ? *unshaped : temporary(operand);
    store(operand, target);
    target.strides = unshaped ? first_choice.strides : row_major_strides(graph_[id].shape);
    return target;
  }

  void emit_kernel(int id, const Access& out) {
    const Node& node = graph_[id];
    const std::vector<int>& operands = node.operands;
    const Dims& first_shape = graph_[operands[0]].shape;
    switch (node.primitive) {
      case Primitive::reduce:
        return emit_reduce(node, out);
      case Primitive::cumulative_sum:
        return emit(lower_scan(node, memory_of(operands[0]), out));
      case Primitive::matmul:
        return emit_matmul(node, out);
      case Primitive::nonzero:
        return emit(lower_nonzero(node, first_shape, memory_of(operands[0]), out));
      case Primitive::pad:
        return emit(lower_pad(node, first_shape, memory_of(operands[0]), fill_of(operands[1]), out));
      case Primitive::unpad:
        return emit(lower_unpad(node, first_shape, memory_of(operands[0]), out));
      case Primitive::routine:
        return emit_routine(node, out);
      case Primitive::concat:
        return for_each_part(id, [&](int part, const Access& access) { store(part, access); });
      case Primitive::gather:
        return emit(lower_indexed(IndexedKernel::Action::gather, indexing_of(node, operands.size()),
                                  memory_of(operands[0]), out));
      case Primitive::scatter_set:
      case Primitive::scatter_add:
        return emit_scatter(node, out);
      case Primitive::blocks:
        return emit_blocks(id);
      case Primitive::elementwise:
      case Primitive::cast:
        return emit_map(program_for(id), out);
      default:
        fail(ErrorKind::internal, "a graph was planned before it was simplified");
    }
  }

  // `shape`, but 1 along each axis that no load moves along.
  static Dims distinct_results(const Program& program, Dims shape) {
    for (int axis = 0; axis < shape.size(); ++axis) {
      const auto moves = [&](const Access& load) { return load.strides[axis] != 0; };
      if (shape[axis] > 1 && std::ranges::none_of(program.loads, moves)) shape[axis] = 1;
    }
    return shape;
  }

  void emit_repeats(Access results, const Dims& distinct, const Dims& shape, const Access& out) {
    results.strides = broadcast_strides(distinct, results.strides, shape);
    emit(lower_map(copy_program(shape, results), out));
  }

  // Results that would repeat are computed once and then copied.
  void emit_reduce(const Node& node, const Access& out) {
    Program program = program_for(node.operands[0]);
    const Dims distinct = distinct_results(program, node.shape);
    for (int axis = 0; axis < distinct.size(); ++axis) {
      if (distinct[axis] != node.shape[axis]) program.shape[axis] = 1;
    }
    const Access results = distinct == node.shape ? out : temporary(node.dtype, distinct);
    emit(lower_reduce(static_cast<Opcode>(node.code), std::move(program), distinct, results));
    if (distinct != node.shape) emit_repeats(results, distinct, node.shape, out);
  }

  // In the body of a region, a third operand is a sum to add the product to.
  void emit_matmul(const Node& node, const Access& out) {
    const int a = node.operands[0], b = node.operands[1];
    MatmulKernel kernel = lower_matmul(node, graph_[a].shape.back(), memory_of(a), memory_of(b), out);
    kernel.accumulates = node.operands.size() > 2;
    if (kernel.accumulates) store(node.operands[2], out);
    emit(kernel);
  }

  void emit_routine(const Node& node, const Access& out) {
    RoutineKernel kernel{static_cast<Routine>(node.code), node.attributes, {}, {node.shape, out}};
    for (int operand : node.operands) kernel.inputs.push_back({graph_[operand].shape, memory_of(operand)});
    emit(std::move(kernel));
  }

  void emit_blocks(int id) {
    const Region& region = regions_[graph_[id].code];
    std::vector<Access> inputs, outputs;
    for (int operand : graph_[id].operands) inputs.push_back(memory_of(operand));
    for (int part = id + 1; int axis : region.result_axes) {
      if (axis < 0) wishes_[part] = temporary(part);
      outputs.push_back(home(part++));
    }
    emit(lower_blocks(region, inputs, outputs));
  }

  void emit_scatter(const Node& node, const Access& out) {
    const int updates = node.operands.back();
    if (element_count(graph_[updates].shape) == 0) return store(node.operands[0], out);
    // The indices and updates are made first, as they may be read from what `out` overwrites.
    const auto action =
        node.primitive == Primitive::scatter_add ? IndexedKernel::Action::add : IndexedKernel::Action::assign;
    IndexedKernel kernel = lower_indexed(action, indexing_of(node, node.operands.size() - 1), out, memory_of(updates));
    store(node.operands[0], out);
    emit(std::move(kernel));
  }

  Indexing indexing_of(const Node& node, size_t end_of_indices) {
    Indexing indexing{graph_[node.operands[0]].shape, static_cast<int>(node.code), graph_[node.operands[1]].shape, {}};
    for (size_t i = 1; i < end_of_indices; ++i) indexing.indices.push_back(memory_of(node.operands[i]));
    return indexing;
  }

  void emit(Kernel kernel) { schedule_.kernels.push_back(std::move(kernel)); }

  // As for a reduction, but a second kernel pays only for many repeats among many elements.
  void emit_map(Program program, const Access& out) {
    const Dims shape = program.shape, distinct = distinct_results(program, shape);
    const int64_t count = element_count(shape);
    if (count == 0) return;
    if (count < 1 << 15 || element_count(distinct) > count / 8 || program.instructions.size() == 1 ||
        program.loads.empty())
      return emit(lower_map(std::move(program), out));
    const Access results = temporary(out.dtype, distinct);
    program.shape = distinct;
    emit(lower_map(std::move(program), results));
    emit_repeats(results, distinct, shape, out);
  }

  // Copies a node to `access`, unless it is there already.
  void store(int id, const Access& access) {
    if (const std::optional<Access>& place = places_[id];
        place && place->buffer == access.buffer && place->offset == access.offset) {
      const Dims& shape = graph_[id].shape;
      if (broadcast_strides(shape, place->strides, shape) == broadcast_strides(shape, access.strides, shape)) return;
    }
    emit_map(program_for(id), access);
  }

  const Access& place_of(int id) const {
    const std::optional<Access>& place = places_[id];
    if (!place) fail(ErrorKind::internal, "a value was used before it was planned");
    return *place;
  }

  // For kernels that read real memory only.
  Access memory_of(int id) {
    const Node& node = graph_[id];
    if (roles_[id] == Role::uniform) {
      Access access = temporary(node.dtype, {});
      Program program = program_for(id);
      program.shape = {};
      emit_map(std::move(program), access);
      access.strides = Dims::filled(node.shape.size(), 0);
      return access;
    }
    if (place_of(id).buffer == kPositions) {
      const Access access = temporary(id);
      store(id, access);
      places_[id] = access;
    }
    return place_of(id);
  }

  std::variant<int, Access> fill_of(int id) {
    while (ir::is_view(graph_[id].primitive) && roles_[id] == Role::uniform) id = graph_[id].operands[0];
    if (graph_[id].operands.empty() && roles_[id] == Role::uniform) return parameter_of(id);
    return memory_of(id);
  }

  int parameter_of(int id) {
    const auto [entry, is_new] = parameters_.try_emplace(id, static_cast<int>(schedule_.parameters.size()));
    if (is_new) {
      const Node& node = graph_[id];
      schedule_.parameters.push_back(node.primitive == Primitive::constant
                                         ? Parameter{node.dtype, -1, node.literal()}
                                         : Parameter{node.dtype, static_cast<int>(node.code), {}});
    }
    return entry->second;
  }

  Program program_for(int id) {
    Program program{graph_[id].shape, {}, {}};
    std::map<int, int> known;
    append_value(id, program, known);
    return program;
  }

  // Appends the instructions for a node that is placed, fused or uniform, and returns the last. Fusion bounds the
  // depth.
  int append_value(int id, Program& program, std::map<int, int>& known) {
    while (roles_[id] == Role::uniform && ir::is_view(graph_[id].primitive)) id = graph_[id].operands[0];
    if (const auto found = known.find(id); found != known.end()) return found->second;
    const Node& node = graph_[id];
    Instruction instruction{Instruction::Kind::load, node.dtype};
    if (const std::optional<Access>& place = places_[id]) {
      instruction.source = static_cast<int>(program.loads.size());
      program.loads.push_back(*place);
    } else if (node.operands.empty()) {
      instruction.kind = Instruction::Kind::parameter;
      instruction.source = parameter_of(id);
    } else {
      instruction.kind = node.primitive == Primitive::cast ? Instruction::Kind::cast : Instruction::Kind::elementwise;
      instruction.opcode = static_cast<Opcode>(node.code);
      for (size_t i = 0; i < node.operands.size(); ++i) {
        instruction.operands[i] = append_value(node.operands[i], program, known);
      }
    }
    program.instructions.push_back(instruction);
    return known[id] = static_cast<int>(program.instructions.size()) - 1;
  }

  const Problem& problem_;
  const ir::Graph& graph_;
  const std::vector<int>& results_;
  const std::vector<Region>& regions_;
  const int workspace_buffer_;
  const std::vector<Role> roles_;
  std::vector<std::optional<Access>> wishes_;
  std::vector<std::optional<Access>> places_;
  std::vector<size_t> temporary_bytes_;
  std::unordered_map<int, int> parameters_;
  Schedule schedule_;
};

}  // namespace

Schedule make_schedule(const Problem& problem) {
  ir::Computation computation = problem.computation;
  std::vector<Region> regions;
  if (problem.transformed) {
    const std::vector<int64_t> point_counts =
        find_point_counts(*computation.graph, computation.graph->ancestors(computation.results));
    computation = combine_products(simplify(computation, point_counts));
    if (problem.device.is_cpu() && !point_counts.empty())
      computation = fuse_row_blocks(computation, point_counts, regions);
  }
  return Scheduler(problem, computation, regions).finish();
}

}  // namespace suanzi
