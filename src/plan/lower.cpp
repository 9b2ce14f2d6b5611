#include "plan/lower.hpp"

#include <cstdlib>

#include "core/layout.hpp"
#include "ir/primitives.hpp"
#include "plan/index_space.hpp"
#include "plan/schedule.hpp"

namespace suanzi {
namespace {

IndexSpace space_of(Program& program, Access& out) {
  IndexSpace space{program.shape, {&out}};
  for (Access& load : program.loads) space.accesses.push_back(&load);
  return space;
}

}  // namespace

MapKernel lower_map(Program program, const Access& out) {
  MapKernel kernel{std::move(program), out};
  IndexSpace space = space_of(kernel.program, kernel.out);
  space.sort_by(out.strides);
  space.go_forwards_in(kernel.out);
  space.merge();
  kernel.program.shape = space.shape;
  return kernel;
}

ReduceKernel lower_reduce(Opcode combine, Program program, const Dims& out_shape, const Access& out) {
  ReduceKernel kernel{std::move(program), out, 0, combine};
  IndexSpace space = space_of(kernel.program, kernel.out);
  Dims load_strides = Dims::filled(space.shape.size(), 0);
  for (int axis = 0; axis < space.shape.size(); ++axis) {
    space.tags[axis] = out_shape[axis] != space.shape[axis] ? 1 : 0;
    if (space.tags[axis] != 0) kernel.out.strides[axis] = 0;
    for (const Access& load : kernel.program.loads) {
      load_strides[axis] += std::min(std::abs(load.strides[axis]), int64_t{1} << 52);
    }
    // An axis that no load moves along rereads the same memory, which is best done last.
    if (load_strides[axis] != 0) continue;
    load_strides[axis] = INT64_MAX;
    // Further repeats change no extreme.
    if (space.tags[axis] != 0 && (combine == Opcode::maximum || combine == Opcode::minimum)) space.shape[axis] = 2;
  }
  space.sort_by(load_strides);
  if (!kernel.program.loads.empty()) space.go_forwards_in(kernel.program.loads[0]);
  space.merge();
  kernel.program.shape = space.shape;
  for (int axis = 0; axis < space.shape.size(); ++axis) kernel.axes |= space.tags[axis] << axis;
  return kernel;
}

ScanKernel lower_scan(const ir::Node& node, const Access& in, const Access& out) {
  ScanKernel kernel{{}, 0, in, out};
  IndexSpace space{node.shape, {&kernel.in, &kernel.out}};
  space.tags[static_cast<int>(node.code)] = 1;
  space.sort_by(out.strides);
  space.merge();
  kernel.shape = space.shape;
  kernel.axis = static_cast<int>(std::find(space.tags.begin(), space.tags.end(), 1) - space.tags.begin());
  return kernel;
}

PadKernel lower_pad(const ir::Node& node, const Dims& in_shape, const Access& in, const std::variant<int, Access>& fill,
                    const Access& out) {
  PadKernel kernel{{}, {}, {}, static_cast<PadMode>(node.code), in, out, fill};
  IndexSpace space{node.shape, {&kernel.in, &kernel.out}};
  for (int axis = 0; axis < in_shape.size(); ++axis) {
    if (in_shape[axis] != node.shape[axis] || node.attributes[axis] != 0) space.tags[axis] = axis + 1;
  }
  space.sort_by(out.strides);
  space.merge();
  kernel.out_shape = space.shape;
  for (int axis = 0; axis < space.shape.size(); ++axis) {
    const int padded = static_cast<int>(space.tags[axis]) - 1;
    kernel.in_shape.push_back(padded < 0 ? space.shape[axis] : in_shape[padded]);
    kernel.before.push_back(padded < 0 ? 0 : node.attributes[padded]);
  }
  return kernel;
}

UnpadKernel lower_unpad(const ir::Node& node, const Dims& in_shape, const Access& in, const Access& out) {
  ir::Node forward = node;
  forward.shape = in_shape;
  const PadKernel pad = lower_pad(forward, node.shape, out, 0, in);
  return {pad.out_shape, pad.in_shape, pad.before, pad.mode, pad.out, pad.in};
}

MatmulKernel lower_matmul(const ir::Node& node, int64_t k, const Access& a, const Access& b, const Access& out) {
  const int batch_rank = node.shape.size() - 2;
  MatmulKernel kernel{{}, node.shape[batch_rank], node.shape.back(), k, a, b, out};
  IndexSpace space{node.shape.range(0, batch_rank), {&kernel.a, &kernel.b, &kernel.out}};
  for (Access* access : space.accesses) access->strides = access->strides.range(0, batch_rank);
  space.sort_by(kernel.out.strides);
  space.merge();
  // The axis that merge() always leaves is no use here.
  const int kept = element_count(space.shape) == 1 ? 0 : space.shape.size();
  kernel.batch = space.shape.range(0, kept);
  for (auto [access, original] : {std::pair{&kernel.a, &a}, {&kernel.b, &b}, {&kernel.out, &out}}) {
    access->strides = access->strides.range(0, kept);
    access->strides.push_back(original->strides[batch_rank]);
    access->strides.push_back(original->strides.back());
  }
  return kernel;
}

ReduceKernel as_reduction(const MatmulKernel& kernel) {
  const int rank = kernel.batch.size();
  Dims shape = kernel.batch;
  for (int64_t length : {kernel.m, kernel.k, kernel.n}) shape.push_back(length);
  Dims out_shape = shape;
  out_shape[rank + 1] = 1;
  Access a = kernel.a, b = kernel.b, out = kernel.out;
  a.strides.push_back(0);
  b.strides.insert(rank, 0);
  out.strides.insert(rank + 1, 0);
  using enum Instruction::Kind;
  const DType dtype = out.dtype;
  Program program{
      shape, {a, b}, {{load, dtype, 0}, {load, dtype, 1}, {elementwise, dtype, 0, Opcode::multiply, {0, 1}}}};
  return lower_reduce(Opcode::add, std::move(program), out_shape, out);
}

NonzeroKernel lower_nonzero(const ir::Node& node, const Dims& shape, const Access& mask, const Access& out) {
  NonzeroKernel kernel{{}, mask, node.shape[0], out};
  IndexSpace space{shape, {&kernel.mask}};
  space.merge();
  kernel.shape = space.shape;
  return kernel;
}

BlockKernel lower_blocks(const Region& region, const std::vector<Access>& inputs, const std::vector<Access>& outputs) {
  BlockKernel kernel{ceil_divide(region.points, region.block), region.shares};
  const auto by_block = [&](const Access& access, int axis) {
    return BlockKernel::Argument{access, axis < 0 ? 0 : access.strides[axis] * region.block, 0};
  };
  for (size_t i = 0; i < inputs.size(); ++i) kernel.inputs.push_back(by_block(inputs[i], region.input_axes[i]));
  for (size_t i = 0; i < outputs.size(); ++i) {
    BlockKernel::Argument& output = kernel.outputs.emplace_back(by_block(outputs[i], region.result_axes[i]));
    if (region.result_axes[i] >= 0) continue;
    output.per_share = output.access.strides[0];
    output.access.strides.erase(0);
    kernel.inputs.push_back(output);
  }

  const auto problem_of = [&](const ir::Computation& body) {
    auto problem = std::make_shared<Problem>(Problem{body, std::vector<Layout>(kernel.inputs.size())});
    const ir::Graph& graph = *body.graph;
    for (int id = 0; id < graph.size(); ++id) {
      const ir::Node& node = graph[id];
      if (node.primitive != ir::Primitive::input) continue;
      problem->inputs[node.code] = {node.dtype, node.shape, kernel.inputs[node.code].access.strides};
    }
    for (size_t i = 0; i < outputs.size(); ++i) {
      const ir::Node& node = graph[body.results[i]];
      problem->outputs.push_back({node.dtype, node.shape, kernel.outputs[i].access.strides});
    }
    return problem;
  };
  kernel.body = problem_of(region.body);
  if (region.last_body.graph) kernel.last_body = problem_of(region.last_body);
  return kernel;
}

IndexedKernel lower_indexed(IndexedKernel::Action action, const Indexing& indexing, const Access& table,
                            const Access& values) {
  const int count = static_cast<int>(indexing.indices.size());
  const auto spread = [&](const Dims& over_table, const Dims& over_indices) {
    return ir::gathered_shape(over_table, indexing.axis, count, over_indices);
  };
  IndexedKernel kernel{action, {}, table, values, {}};
  kernel.table.strides = spread(table.strides, Dims::filled(indexing.index_shape.size(), 0));
  for (int i = 0; i < count; ++i) {
    Access access = indexing.indices[i];
    access.strides = spread(Dims::filled(table.strides.size(), 0), access.strides);
    kernel.selectors.push_back({access, indexing.table_shape[indexing.axis + i], table.strides[indexing.axis + i]});
  }
  IndexSpace space{spread(indexing.table_shape, indexing.index_shape), {&kernel.table, &kernel.values}};
  for (IndexedKernel::Selector& selector : kernel.selectors) space.accesses.push_back(&selector.access);
  space.merge();
  kernel.shape = space.shape;
  return kernel;
}

}  // namespace suanzi
