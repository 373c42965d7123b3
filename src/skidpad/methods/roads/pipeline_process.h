#pragma once

#include "skidpad/base/child_process.h"

namespace skidpad {

// A Python process in which a generator has the SBFT pipeline's interface. The program carries the
// sources of that, so the Python needs nothing of skidpad's.
class PipelineProcess {
 public:
  // `task` goes to the module of pipeline/ that its "mode" names.
  PipelineProcess(const std::string& python, const Json& task);

  // The next question that is not about a road's geometry, which this answers by itself. Throws an
  // InputError that starts with `who` if the generator has failed.
  Json Next(std::string_view who);
  void Answer(const Json& answer) const { process_.Send(answer); }

 private:
  ChildProcess process_;
};

}  // namespace skidpad
