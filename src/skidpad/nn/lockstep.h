#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>

#include "skidpad/nn/network.h"

namespace skidpad::nn {

// Serves the sessions of many threads with shared passes of one program. A pass takes whoever is
// waiting, so none waits for a drive that has ended.
class Lockstep {
 public:
  // Up to `passes` at a time, each for up to `batch` sessions.
  Lockstep(const Program& program, int batch, int passes)
      : program_(program), batch_(batch), idle_passes_(passes) {}

  // In place of session.Run().
  void Run(Session& session);

 private:
  struct Request;

  const Program& program_;
  std::ptrdiff_t batch_;
  std::mutex mutex_;  // Guards all below.
  std::condition_variable changed_;
  int idle_passes_;
  std::deque<Request*> waiting_;
};

}  // namespace skidpad::nn
