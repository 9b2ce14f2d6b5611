#include <cmath>

#include "core/fail.hpp"
#include "science/adaptive.hpp"
#include "science/chunks.hpp"
#include "science/gauss_rule.hpp"
#include "science/values.hpp"
#include "suanzi/suanzi.hpp"

namespace suanzi::integrate {
namespace {

using namespace science;

void check_nodes(int64_t n, int64_t dimensions) {
  if (n < 1 || n > kMaxGaussNodes) fail(ErrorKind::invalid_argument, "n is ", n, ", but must be 1 to ", kMaxGaussNodes);
  if (std::pow(n, dimensions) > kMaxRulePoints) {
    fail(ErrorKind::invalid_argument, "n is ", n, " in ", dimensions, " dimensions, which makes ", n, "^", dimensions,
         " points, but a rule may have 2^32 at most; use a smaller n, or monte_carlo");
  }
}

// The rule is cut into cells that fit a chunk. A cell has one node of each leading axis, and all nodes of the others.
Estimate product_rule(const UnaryFunction& function, const Box& box, int64_t n) {
  const int64_t dimensions = box.dimensions();
  check_nodes(n, dimensions);
  const Integrand f(function, box);
  const Rule rule = Rule::legendre(n, box.device());
  const Box::Mapped mapped = box.map(expand_dims(rule.nodes, {0}), expand_dims(flip(rule.nodes), {0}));
  const Tensors coordinates = unstack(mapped.x), weights = unstack(mapped.slope * rule.weights);

  int64_t leading = dimensions, cell_elements = std::max(dimensions, f.components()), cells = 1;
  for (; leading > 0 && cell_elements * n <= chunk_elements(box.device()); --leading) cell_elements *= n;
  for (int64_t axis = 0; axis < leading; ++axis) cells *= n;

  const auto node_indices = [&](int64_t first, int64_t count) {
    Tensors indices;
    std::vector<int64_t> nodes(count);
    for (int64_t stride = cells / n; std::ssize(indices) < leading; stride /= n) {
      for (int64_t i = 0; i < count; ++i) nodes[i] = (first + i) / stride % n;
      indices.push_back(asarray(nodes, box.device()));
    }
    return indices;
  };
  const auto sums = [&](const Tensors& indices, int64_t count) {
    const auto of_cells = [&](const Tensors& tables, int64_t axis) {
      return axis < leading ? expand_dims(take(tables[axis], indices[axis]), {1})
                            : broadcast_to(tables[axis], {count, n});
    };
    const auto each_axis = [&](const Tensors& tables) {
      Tensors of_axes;
      for (int64_t axis = 0; axis < dimensions; ++axis) of_axes.push_back(of_cells(tables, axis));
      return of_axes;
    };
    Tensors terms = marginals(f(points_of(each_axis(coordinates))), each_axis(weights));
    for (int64_t axis = 0; axis < dimensions; ++axis) {
      terms[axis] = axis >= leading ? sum(terms[axis], 1)
                                    : at_add(zeros({f.components(), n}, DType::float64, box.device()),
                                             {Slice(), indices[axis]}, squeeze(terms[axis], 2));
    }
    return Tensors{stacked(terms)};
  };
  const int64_t chunk = ChunkedSum::chunk_length(cells, cell_elements, box.device());
  const Tensor terms = ChunkedSum(cells, chunk, box.device(), {node_indices, sums}).total()[0];

  const Tensor last = index(terms, {-1});
  const Tensor rounding = kRoundings * f.epsilon() * sum(abs(last), -1);
  return f.estimate(sum(last, -1), sum(rule.error_of(terms, 2), 0) + rounding);
}

}  // namespace

Estimate gauss(const UnaryFunction& f, const Bounds& bounds, std::optional<int64_t> n, double rtol, double atol) {
  return named("gauss", [&] {
    if (!(rtol >= 0 && atol >= 0 && rtol + atol > 0)) {
      fail(ErrorKind::invalid_argument, "rtol is ", rtol, " and atol is ", atol,
           ", but they must be 0 or more, and not both 0");
    }
    const Box box(bounds);
    return n ? product_rule(f, box, *n) : adapt(f, box, rtol, atol);
  });
}

}  // namespace suanzi::integrate
