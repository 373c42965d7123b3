#include "skidpad/nn/lockstep.h"

namespace skidpad::nn {

struct Lockstep::Request {
  Session& session;
  bool is_done = false;
  std::exception_ptr error;
};

void Lockstep::Run(Session& session) {
  Request own{session};
  std::unique_lock lock(mutex_);
  waiting_.push_back(&own);
  changed_.wait(lock, [&] {
    return own.is_done || (idle_passes_ > 0 && !waiting_.empty() && waiting_.front() == &own);
  });
  if (!own.is_done) {
    const auto end = waiting_.begin() + std::min(batch_, std::ssize(waiting_));
    const std::vector<Request*> served(waiting_.begin(), end);
    std::vector<Session*> sessions(served.size());
    std::ranges::transform(served, sessions.begin(), [](Request* one) { return &one->session; });
    waiting_.erase(waiting_.begin(), end);
    if (--idle_passes_ > 0) changed_.notify_all();
    lock.unlock();
    std::exception_ptr error;
    try {
      program_.RunTogether(sessions);
    } catch (...) {
      error = std::current_exception();
    }
    lock.lock();
    ++idle_passes_;
    for (Request* request : served) {
      request->is_done = true;
      request->error = error;
    }
    changed_.notify_all();
  }
  if (own.error) std::rethrow_exception(own.error);
}

}  // namespace skidpad::nn
