#include "skidpad/methods/roads/guarded_generator.h"

#include <condition_variable>
#include <mutex>
#include "skidpad/base/clock.h"

namespace skidpad {
namespace {

constexpr std::size_t kMaxInvalidInARow = 2000;

}  // namespace

// Owns all that the worker touches, because a stalled one outlives its guard.
struct GuardedGenerator::Exchange {
  void Serve(const std::function<std::unique_ptr<RoadGenerator>()>& make) {
    std::unique_ptr<RoadGenerator> generator;
    for (std::unique_lock lock(mutex);;) {
      changed.wait(lock, [&] { return asked || closed; });
      if (closed) return;
      lock.unlock();
      try {
        if (!generator) generator = make();
        for (const auto& [road, result] : observations) generator->Observe(road, result);
        batch = generator->Propose(rng);
      } catch (const std::exception& thrown) {
        error = fmt::format("it threw an error: {}", thrown.what());
      } catch (...) {
        error = "it threw something that is no standard exception";
      }
      lock.lock();
      cpu_seconds = ThreadCpuSeconds();
      asked = false;
      changed.notify_all();
    }
  }

  std::mutex mutex;
  std::condition_variable changed;
  bool asked = false;
  bool closed = false;
  // The worker's while `asked`.
  Rng rng{0};
  std::vector<std::pair<RoadTest, RoadResult>> observations;
  std::vector<RoadTest> batch;
  std::string error;
  double cpu_seconds = 0;
};

GuardedGenerator::GuardedGenerator(std::function<std::unique_ptr<RoadGenerator>()> make,
                                   std::chrono::duration<double> patience)
    : exchange_(std::make_shared<Exchange>()),
      patience_(patience),
      worker_([exchange = exchange_, maker = std::move(make)] { exchange->Serve(maker); }) {}

GuardedGenerator::~GuardedGenerator() {
  std::unique_lock lock(exchange_->mutex);
  exchange_->closed = true;
  exchange_->changed.notify_all();
  if (exchange_->asked) {
    worker_.detach();
    return;
  }
  lock.unlock();
  worker_.join();
}

std::vector<RoadTest> GuardedGenerator::Propose(Rng& rng) {
  std::unique_lock lock(exchange_->mutex);
  exchange_->rng = rng;
  exchange_->observations = std::exchange(unreported_, {});
  exchange_->asked = true;
  exchange_->changed.notify_all();
  if (!exchange_->changed.wait_for(lock, patience_, [&] { return !exchange_->asked; }))
    throw GeneratorError(fmt::format("it proposed nothing for {:g} s", patience_.count()));
  cpu_seconds_ = exchange_->cpu_seconds;
  if (!exchange_->error.empty()) throw GeneratorError(exchange_->error);
  if (exchange_->batch.empty()) throw GeneratorError("it had no more roads to propose");
  rng = exchange_->rng;
  return std::move(exchange_->batch);
}

void GuardedGenerator::Observe(const RoadTest& road, const RoadResult& result) {
  unreported_.emplace_back(road, result);
  invalid_in_a_row_ = result.verdict == Verdict::kInvalid ? invalid_in_a_row_ + 1 : 0;
  if (invalid_in_a_row_ >= kMaxInvalidInARow) {
    throw GeneratorError(fmt::format("it proposed {} invalid roads in a row. The last: {}",
                                     invalid_in_a_row_, result.reason));
  }
}

}  // namespace skidpad
