#include "suanzi/lazy.hpp"

#include <algorithm>
#include <mutex>
#include <unordered_map>

#include "autodiff/recording.hpp"
#include "autodiff/stage.hpp"
#include "autodiff/sweeps.hpp"
#include "autodiff/traced_call.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"
#include "ir/primitives.hpp"
#include "ops/views.hpp"
#include "suanzi/suanzi.hpp"

namespace suanzi {
namespace {

using Positions = std::vector<int64_t>;

// What an index picks among the axes of the result, or of one copy of x.
struct Pick {
  Positions positions;  // row-major
  Dims shape;
};

// One index for each axis.
std::vector<Index> spelled_out(std::vector<Index> indices, const Dims& shape) {
  const auto is_ellipsis = [](const Index& index) { return std::holds_alternative<Ellipsis>(index); };
  for (const Index& index : indices) {
    if (std::holds_alternative<NewAxis>(index) || std::holds_alternative<Tensor>(index)) {
      fail(ErrorKind::out_of_range, "an index must be an integer, a slice or an ellipsis");
    }
  }
  auto gap = std::find_if(indices.begin(), indices.end(), is_ellipsis);
  if (gap != indices.end()) gap = indices.erase(gap);
  if (std::any_of(gap, indices.end(), is_ellipsis))
    fail(ErrorKind::out_of_range, "an index may have one ellipsis only");
  if (std::ssize(indices) > shape.size()) {
    fail(ErrorKind::out_of_range, "there are indices for ", indices.size(), " axes, but the shape is ", shape);
  }
  indices.insert(gap, shape.size() - indices.size(), Slice{});
  return indices;
}

Pick pick(const Dims& shape, std::span<const Index> indices) {
  const ir::Untraced untraced;
  const Tensor picked = index(reshape(arange(0, element_count(shape)), shape), {indices.begin(), indices.end()});
  Pick result{Positions(picked.size()), picked.shape()};
  to_host(picked, result.positions.data());
  return result;
}

// The rows, or the columns, that have been computed.
class Lines {
 public:
  Positions missing(Positions wanted) const {
    std::erase_if(wanted, [&](int64_t line) { return places_.contains(line); });
    return wanted;
  }
  int64_t size() const { return std::ssize(places_); }

  // `block` is [lines, length].
  void add(std::span<const int64_t> lines, const Tensor& block) {
    // In this order, running out of memory leaves no line without its block.
    blocks_.push_back(block);
    for (size_t i = 0; i < lines.size(); ++i) places_[lines[i]] = {blocks_.size() - 1, i};
  }

  // [lines, positions]
  Tensor read(const Positions& lines, const Positions& positions) const {
    const Tensor picked = asarray(positions, blocks_[0].device());
    Tensors parts;
    for (size_t first = 0, last = 0; first < lines.size(); first = last) {
      const auto [block, start] = places_.at(lines[first]);
      for (last = first; last < lines.size() && places_.at(lines[last]) == Place{block, start + (last - first)};)
        ++last;
      parts.push_back(take(narrow(blocks_[block], 0, start, last - first), picked, 1));
    }
    return parts.size() == 1 ? parts[0] : concat(parts);
  }

 private:
  using Place = std::pair<size_t, int64_t>;  // a block, and a line of it

  std::unordered_map<int64_t, Place> places_;
  Tensors blocks_;
};

}  // namespace

// A Jacobian's lines are its rows and its columns. A Hessian is symmetric in x, so it has one kind of line: number
// k * x.size + i holds the derivatives of result k along element i and then along each element.
class LazyDerivative::State {
 public:
  State(const char* name, int order, const Function& f, const Tensor& x, bool holomorphic)
      : name_(name), order_(order), holomorphic_(holomorphic), is_outermost_(!is_tracing()) {
    x_ = named(name, [&] { return is_outermost_ ? copy(x) : autodiff::as_traced(copy(x)); });
    forward = autodiff::staged(name, [&] {
      const autodiff::TracedCall call(name, f, {x_}, order);
      if (call.values().size() != 1) {
        throw Error(ErrorKind::type_mismatch, name,
                    text_of("the function gives ", call.values().size(), " results, but must give one"));
      }
      call.require_jacobian(holomorphic);
      recording_ = autodiff::Recording(call.variables(), call.values(), is_outermost_);
      return call.with({});
    });
    const Tensor& y = forward.values[0];
    named(name, [&] {
      if (order == 2 && is_complex(x) && !holomorphic) {
        fail(ErrorKind::type_mismatch, "x is ", x.dtype(), ", so the function must be holomorphic and be said to be");
      }
      shape = y.shape();
      for (int i = 0; i < order * x.ndim(); ++i) shape.push_back(x.shape()[i % x.ndim()]);
    });
    dtype = promote(x.dtype(), y.dtype());
  }

  Tensor entries(const std::vector<Index>& given) {
    const std::vector<Index> indices = spelled_out(given, shape);
    std::vector<Pick> picks;
    Dims result_shape;
    for (size_t group = 0, axis = 0; group <= static_cast<size_t>(order_); ++group) {
      const Dims& own = group == 0 ? forward.values[0].shape() : x_.shape();
      picks.push_back(pick(own, std::span(indices).subspan(std::exchange(axis, axis + own.size()), own.size())));
      for (int64_t length : picks.back().shape) result_shape.push_back(length);
    }
    check_shape(result_shape, dtype);
    std::optional<ir::Untraced> untraced;
    if (is_outermost_) untraced.emplace();
    // Allocating first refuses an index that asks for too much, before any of it is computed.
    Tensor room = empty(result_shape, dtype, x_.device());
    if (room.size() == 0) return room;
    room = {};
    const std::lock_guard lock(mutex_);
    return reshape(order_ == 1 ? jacobian_entries(picks) : hessian_entries(picks), result_shape);
  }

  int64_t passes() {
    const std::lock_guard lock(mutex_);
    return rows_.size() + columns_.size();
  }

  const char* name() const { return name_; }

  Derivatives forward;
  Dims shape;
  DType dtype;

 private:
  using Pass = FunctionRef<Tensor(const Tensor&)>;

  // `pass` makes a batch of lines from their numbers. Batches are cut so that memory stays bounded.
  Tensor read(Lines& lines, const Positions& wanted, const Positions& positions, Pass pass) {
    constexpr int64_t kBatchElements = 1 << 22;
    const Positions missing = lines.missing(wanted);
    const auto most =
        static_cast<size_t>(std::max<int64_t>(kBatchElements / std::max(x_.size(), forward.values[0].size()), 1));
    for (size_t first = 0; first < missing.size(); first += most) {
      const auto batch = std::span(missing).subspan(first, std::min(most, missing.size() - first));
      const Tensor numbers = from_host(batch.data(), DType::int64, {std::ssize(batch)}, x_.device());
      const auto body = [&] { return Derivatives{{ir::cast(reshape(pass(numbers), {numbers.size(), -1}), dtype)}}; };
      lines.add(batch, autodiff::staged(name_, body).values[0]);
    }
    return lines.read(wanted, positions);
  }

  autodiff::TracedCall replay(const Tensor& x) const {
    return {name_, [&](const Tensors& arguments) { return Results(recording_(arguments)); }, {x}};
  }

  Tensor jacobian_entries(const std::vector<Pick>& picks) {
    const Positions &rows = picks[0].positions, &columns = picks[1].positions;
    if (rows_.missing(rows).size() <= columns_.missing(columns).size()) {
      return read(rows_, rows, columns,
                  [&](const Tensor& numbers) { return replay(x_).rows(0, numbers, holomorphic_)[0]; });
    }
    return matrix_transpose(read(columns_, columns, rows, [&](const Tensor& numbers) {
      return replay(x_).columns(0, numbers, holomorphic_)[0];
    }));
  }

  Tensor hessian_lines(const Tensor& numbers) const {
    const Tensor& y = forward.values[0];
    const Tensor weights = ir::placeholder(y.dtype(), y.shape()), direction = ir::placeholder(x_.dtype(), x_.shape());
    const Function row = [&](const Tensors& x) { return Results(replay(x[0]).row(0, weights, holomorphic_)); };
    return autodiff::batch_all({weights, direction},
                               {autodiff::unit_vectors(floor_divide(numbers, x_.size()), y),
                                autodiff::unit_vectors(remainder(numbers, x_.size()), x_)},
                               jvp(row, {x_}, {direction}).derivatives)[0];
  }

  Tensor hessian_entries(const std::vector<Pick>& picks) {
    const auto lines_along = [&](const Pick& along) {
      Positions lines;
      for (int64_t k : picks[0].positions) {
        for (int64_t i : along.positions) lines.push_back(k * x_.size() + i);
      }
      return lines;
    };
    const Positions first = lines_along(picks[1]), second = lines_along(picks[2]);
    const auto pass = [&](const Tensor& numbers) { return hessian_lines(numbers); };
    if (rows_.missing(first).size() <= rows_.missing(second).size())
      return read(rows_, first, picks[2].positions, pass);
    const Tensor lines = read(rows_, second, picks[1].positions, pass);
    return matrix_transpose(reshape(lines, {std::ssize(picks[0].positions), std::ssize(picks[2].positions), -1}));
  }

  const char* name_;
  const int order_;
  const bool holomorphic_, is_outermost_;
  Tensor x_;
  autodiff::Recording recording_;
  std::mutex mutex_;
  Lines rows_, columns_;
};

LazyDerivative::LazyDerivative(const char* name, int order, const Function& f, const Tensor& x, bool holomorphic)
    : state_(std::make_shared<State>(name, order, f, x, holomorphic)) {}

const Dims& LazyDerivative::shape() const { return state_->shape; }
DType LazyDerivative::dtype() const { return state_->dtype; }
const Tensor& LazyDerivative::value() const { return state_->forward.values[0]; }
const Tensors& LazyDerivative::aux() const { return state_->forward.aux; }
int64_t LazyDerivative::passes() const { return state_->passes(); }

Tensor LazyDerivative::operator[](const std::vector<Index>& indices) const {
  return named(state_->name(), [&] { return state_->entries(indices); });
}

}  // namespace suanzi
