#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "core/layout.hpp"
#include "plan/backend.hpp"
#include "plan/schedule.hpp"

namespace suanzi {

// A graph made ready for one device and one layout of each argument. It holds no address, and many threads may run it.
class Plan {
 public:
  explicit Plan(Problem problem);

  Device device() const { return problem_.device; }
  const std::vector<Layout>& inputs() const { return problem_.inputs; }
  const std::vector<Layout>& outputs() const { return problem_.outputs; }
  size_t workspace_bytes() const { return workspace_bytes_; }
  const Schedule& schedule() const { return schedule_; }

  // `arguments` has the address of each input's first element, then the one output's. A scalar input is in host memory.
  // The workspace has any alignment. Nothing is allocated unless the output overlaps an input in part.
  void run(void* const* arguments, void* workspace, Stream stream) const;
  // The same for any number of outputs, which the caller knows to overlap no input, or only element for element.
  void run_apart(void* const* arguments, void* workspace, Stream stream) const;

 private:
  bool output_clobbers_input(void* const* arguments) const;
  void run_staged(void* const* arguments, Stream stream) const;

  Problem problem_;
  Schedule schedule_;
  std::vector<std::unique_ptr<Executable>> executables_;
  std::vector<Extent> extents_;  // of each argument
  size_t workspace_bytes_ = 0;
  // The same graph computed into the workspace and then copied out. It is planned when overlap first needs it.
  mutable std::once_flag staged_once_;
  mutable std::unique_ptr<const Plan> staged_;
};

}  // namespace suanzi
