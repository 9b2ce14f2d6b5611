#pragma once

#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>

namespace suanzi::cuda {

class CompiledKernel;

// The compiled kernels of the sources used most recently. A kernel that a plan still holds outlives its place here.
class KernelCache {
 public:
  using Pointer = std::shared_ptr<const CompiledKernel>;

  KernelCache(size_t capacity, std::function<Pointer(const std::string&)> compile)
      : capacity_(capacity), compile_(std::move(compile)) {}

  Pointer find_or_compile(const std::string& source);
  size_t size();

 private:
  using Queue = std::list<std::pair<std::string, Pointer>>;

  Pointer find(const std::string& source);

  const size_t capacity_;
  const std::function<Pointer(const std::string&)> compile_;
  std::mutex mutex_;
  Queue newest_first_;
  std::unordered_map<std::string_view, Queue::iterator> by_source_;
};

}  // namespace suanzi::cuda
