#pragma once

#include <span>

#include "ir/graph.hpp"
#include "plan/kernel.hpp"
#include "plan/row_blocks.hpp"

// Makes each kind of kernel, in its simplest index space, from accesses that have their nodes' shapes.
namespace suanzi {

MapKernel lower_map(Program program, const Access& out);
ReduceKernel lower_reduce(Opcode combine, Program program, const Dims& out_shape, const Access& out);
ScanKernel lower_scan(const ir::Node& node, const Access& in, const Access& out);
PadKernel lower_pad(const ir::Node& node, const Dims& in_shape, const Access& in, const std::variant<int, Access>& fill,
                    const Access& out);
UnpadKernel lower_unpad(const ir::Node& node, const Dims& in_shape, const Access& in, const Access& out);
MatmulKernel lower_matmul(const ir::Node& node, int64_t k, const Access& a, const Access& b, const Access& out);
// The same as a sum of products, for a back end with no matrix products of that dtype.
ReduceKernel as_reduction(const MatmulKernel& kernel);
NonzeroKernel lower_nonzero(const ir::Node& node, const Dims& shape, const Access& mask, const Access& out);

BlockKernel lower_blocks(const Region& region, const std::vector<Access>& inputs, const std::vector<Access>& outputs);

struct Indexing {
  Dims table_shape;
  int axis;
  Dims index_shape;
  std::vector<Access> indices;
};
IndexedKernel lower_indexed(IndexedKernel::Action action, const Indexing& indexing, const Access& table,
                            const Access& values);

}  // namespace suanzi
