#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include "autodiff/closed_graph.hpp"
#include "ir/trace.hpp"

namespace suanzi::autodiff {

// The trace of an outermost transform. Those inside it add to the same graph.
class Stage final : public ir::Trace {
 public:
  enum class Mode : uint8_t {
    // The graph is run once, when the function has returned. Values can be computed early. A captured tensor is
    // copied, so that the function may change it afterwards.
    once,
    // The graph is run many times, so no value is known, and captured tensors are read anew each time.
    replayed,
  };

  explicit Stage(Mode mode) : Trace({}), mode_(mode) { mark_transformed(); }

  // An input of its own, read where it lies.
  Tensor share(const Tensor& concrete);
  // The first `argument_count` shared tensors are the arguments.
  ClosedGraph close(const Tensors& results, size_t argument_count = 0);
  const Tensors& inputs() const { return inputs_; }

  Tensor value_of(const Tensor& traced) override;
  bool is_replayed() const override { return mode_ == Mode::replayed; }

 private:
  struct Facts {
    bool is_unknown;
    bool is_differentiated;
  };

  int capture(const Tensor& concrete) override;
  Facts facts_of(int id);
  Tensor source_of(int id) const;

  const Mode mode_;
  Tensors inputs_;
  // By address and layout: a captured tensor, held so that its address stays its own, and the input made from it.
  std::map<std::vector<uint64_t>, std::pair<Tensor, int>> captured_;
  std::unordered_map<int, Tensor> known_;
  std::vector<Facts> facts_;
};

// x as a value of the active trace that is not weak. A concrete one is not copied.
Tensor as_traced(const Tensor& x);

// Runs `body` in the active trace. If there is none, it makes one and computes the tensors in the result.
Derivatives staged(std::string_view name, FunctionRef<Derivatives()> body);

// The values, then the auxiliary tensors.
Tensors flattened(Results results);

// Copies made now, whatever trace is active.
Tensors copied(const Tensors& tensors);

}  // namespace suanzi::autodiff
