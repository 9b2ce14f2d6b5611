#include <algorithm>
#include <cstdlib>

#include "core/layout.hpp"
#include "core/small_vector.hpp"
#include "cuda/map_grid.hpp"

// See device/indexed.cuh.
namespace suanzi::cuda {
namespace {

// Finds each selector's extremes, and waits for them, so that a bad one is refused before anything is written.
void generate_range_check(Sequence& sequence, const IndexedKernel& kernel) {
  const Access extremes = sequence.reserve(DType::int64, 2 * std::ssize(kernel.selectors), {});
  Numbers lengths;
  for (const IndexedKernel::Selector& selector : kernel.selectors) {
    AxisList axes = memory_order(selector.access.strides);
    std::erase_if(axes, [&](int axis) { return selector.access.strides[axis] == 0; });
    axes = at_least_one(axes);
    Access distinct = selector.access, out = extremes;
    distinct.strides = strides_of(distinct, axes);
    out.strides = Dims::filled(distinct.strides.size(), 0);
    out.offset += 2 * std::ssize(lengths);
    for (Opcode combine : {Opcode::minimum, Opcode::maximum}) {
      generate(sequence,
               ReduceKernel{loading(lengths_of(kernel.shape, axes), distinct), out, (1U << axes.size()) - 1, combine});
      ++out.offset;
    }
    lengths.push_back(selector.length);
  }
  sequence.append([extremes, lengths](const Frame& frame) {
    SmallVector<int64_t, 2 * kMaxRank> found(2 * lengths.size());
    read_back(frame, extremes, found.size(), found.data());
    for (size_t i = 0; i < found.size(); ++i) {
      if (const int64_t length = lengths[i / 2]; found[i] < -length || found[i] >= length)
        refuse_index(found[i], length);
    }
  });
}

// For each selector, an expression in `run` for the function that gives its part of the offset.
std::vector<std::string> selected_offsets(KernelWriter& writer, const IndexedKernel& kernel, const AxisList& axes) {
  std::vector<std::string> offsets;
  int64_t extent = 0;
  for (int axis = 0; axis < kernel.shape.size(); ++axis) {
    extent += (kernel.shape[axis] - 1) * std::abs(kernel.table.strides[axis]);
  }
  for (const auto& [access, length, stride] : kernel.selectors) {
    extent += length * std::abs(stride);
    const std::string view = writer.view(access, kernel.shape, axes, true);
    offsets.push_back(text_of("selected(run, ", comma_list(view, writer.index(length), writer.index(stride)), ")"));
  }
  writer.reaches(extent);
  return offsets;
}

void generate_gather(Sequence& sequence, const IndexedKernel& kernel) {
  const Access table = as_bits(kernel.table);
  const AxisList axes = at_least_one(memory_order(kernel.values.strides));
  const bool takes_rows = std::all_of(kernel.selectors.begin(), kernel.selectors.end(), [&](const auto& selector) {
    return strides_of(selector.access, axes).back() == 0;
  });
  const int size = size_of(table.dtype);
  const MapGrid grid(kernel.shape, as_bits(kernel.values), size, size, takes_rows ? kMovedElements : 8);
  KernelWriter writer(sequence, "indexed.cuh");
  std::string arguments = comma_list("run", writer.view(table, kernel.shape, grid.axes()));
  for (const std::string& offset : selected_offsets(writer, kernel, grid.axes())) arguments += ", " + offset;
  grid.finish(writer, text_of("[&](const auto& run) SUANZI_INLINED { return load_selected<",
                              flag(takes_rows && !grid.crosses_rows()), ">(", arguments, "); }"));
}

// Returns scratch memory with an Update for each index of `axes`, sorted stably by destination.
Access generate_sort(Sequence& sequence, const IndexedKernel& kernel, const AxisList& axes) {
  const Numbers lengths = lengths_of(kernel.shape, axes);
  const int64_t count = product(lengths), blocks = ceil_divide(count, kThreads);
  Access sorted = sequence.reserve(DType::int64, 2 * count, {});
  KernelWriter writer(sequence, "indexed.cuh");
  std::string destination = text_of("run.offset(", writer.strides(kernel.table, kernel.shape, axes), ", 0)");
  for (const std::string& offset : selected_offsets(writer, kernel, axes)) destination += text_of(" + ", offset, "(0)");
  writer.line("list_updates(", comma_list("block", writer.shape(lengths), writer.pointer(sorted, "Update")),
              ", [&](const auto& run) SUANZI_INLINED { return ", destination, "; });");
  writer.finish(blocks);

  Access spare = sequence.reserve(DType::int64, blocks > 1 ? 2 * count : 0, {});
  for (int64_t length = kThreads; length < count; length *= 2) {
    KernelWriter merge(sequence, "indexed.cuh");
    merge.line("merge_updates(",
               comma_list("block", merge.index(count), merge.index(length), merge.pointer(sorted, "Update"),
                          merge.pointer(spare, "Update")),
               ");");
    merge.finish(blocks);
    std::swap(sorted, spare);
  }
  return sorted;
}

void generate_scatter(Sequence& sequence, const IndexedKernel& kernel) {
  // Along a slice's axes no selector changes and no destination repeats, so they need no sorting.
  AxisList update_axes, slice_axes = {kNewAxis};
  for (int axis = 0; axis < kernel.shape.size(); ++axis) {
    const bool selects = std::any_of(kernel.selectors.begin(), kernel.selectors.end(),
                                     [&](const auto& selector) { return selector.access.strides[axis] != 0; });
    (selects || kernel.table.strides[axis] == 0 ? update_axes : slice_axes).push_back(axis);
  }
  update_axes = at_least_one(update_axes);
  const Access sorted = generate_sort(sequence, kernel, update_axes);

  const bool adds = kernel.action == IndexedKernel::Action::add;
  const Access table = adds ? kernel.table : as_bits(kernel.table),
               values = adds ? kernel.values : as_bits(kernel.values);
  const Numbers updates = lengths_of(kernel.shape, update_axes);
  Numbers work = lengths_of(kernel.shape, slice_axes);
  work[0] = product(updates);
  KernelWriter writer(sequence, "indexed.cuh");
  writer.line("apply_updates<", flag(adds), ">(",
              comma_list("block", writer.shape(work), writer.pointer(sorted, "Update"), writer.shape(updates),
                         writer.strides(values, kernel.shape, update_axes),
                         writer.view(table, kernel.shape, slice_axes), writer.view(values, kernel.shape, slice_axes)),
              ");");
  writer.finish(ceil_divide(product(work), kThreads));
}

}  // namespace

void generate(Sequence& sequence, const IndexedKernel& kernel) {
  if (!kernel.selectors.empty()) generate_range_check(sequence, kernel);
  if (kernel.action == IndexedKernel::Action::gather) return generate_gather(sequence, kernel);
  generate_scatter(sequence, kernel);
}

}  // namespace suanzi::cuda
