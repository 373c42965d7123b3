#include "skidpad/nn/lockstep.h"

#include <latch>
#include <thread>

#include "skidpad/base/parallel.h"
#include "skidpad/nn/device.h"
#include "support/random_graph.h"
#include "support/support.h"

namespace skidpad::nn {
namespace {

// Three steps of one drive, each of which depends on the one before.
std::vector<float> StepsOf(const Program& program, std::size_t drive, Lockstep* lockstep) {
  const std::unique_ptr<Session> session = program.NewSession();
  Rng rng(drive);
  std::vector<float> outputs{0};
  for (int step = 0; step < 3; ++step) {
    for (float& value : session->Input(0))
      value = static_cast<float>(rng.Uniform(-1, 1)) + outputs.back() / 4;
    if (lockstep != nullptr) {
      lockstep->Run(*session);
    } else {
      session->Run();
    }
    outputs.push_back(session->Output(0)[0]);
  }
  return outputs;
}

TEST(Lockstep, OnTheCpuNeitherTheBatchNorTheThreadsChangeABit) {
  const Graph graph = RandomGraph(10);
  const auto network = MakeOnnxNetwork(graph);
  const auto program = network->Compile({graph.inputs[0].shape});
  ASSERT_TRUE(program->shares_passes);
  const auto alone =
      ParallelMap(7, 1, [&](std::size_t i) { return StepsOf(*program, i, nullptr); });
  for (const auto& [batch, passes] : {std::pair{2, 1}, std::pair{3, 2}, std::pair{16, 1}}) {
    Lockstep lockstep(*program, batch, passes);
    EXPECT_EQ(ParallelMap(7, 7, [&](std::size_t i) { return StepsOf(*program, i, &lockstep); }),
              alone);
  }
}

// Under this name the CPU takes the path of a GPU. Some of the graphs reshape to a batch of one.
TEST(Lockstep, OnAnotherDeviceOnePassServesGraphsThatWereWrittenForOneImage) {
  for (std::uint64_t seed = 0; seed < 13; ++seed) {
    SCOPED_TRACE(seed);
    const Graph graph = RandomGraph(seed);
    const auto peer_network = MakeOnnxNetwork(graph);
    const auto peer = peer_network->Compile({graph.inputs[0].shape}, Kernels::kRuntime);
    const DeviceScope scope("cpu:0");
    const auto network = MakeOnnxNetwork(graph);
    const auto program = network->Compile({graph.inputs[0].shape});
    ASSERT_TRUE(program->shares_passes);
    Lockstep lockstep(*program, 3, 1);
    const auto together =
        ParallelMap(4, 4, [&](std::size_t i) { return StepsOf(*program, i, &lockstep); });
    for (std::size_t i = 0; i < together.size(); ++i) {
      EXPECT_THAT(together[i],
                  testing::Pointwise(testing::FloatNear(2e-4F), StepsOf(*peer, i, nullptr)));
    }
  }
}

// Its first pass lasts until all other drives are about to ask for theirs.
class SlowProgram final : public Program {
 public:
  [[nodiscard]] std::unique_ptr<Session> NewSession() const override { return nullptr; }
  void RunTogether(std::span<Session* const> sessions) const override {
    sizes.push_back(sessions.size());
    if (sizes.size() > 1) throw InputError("broken");
    arrivals.wait();
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
  }

  mutable std::latch arrivals{9};
  mutable std::vector<std::size_t> sizes;
};

TEST(Lockstep, APassTakesThoseWhoWaitAndEachOfThemGetsItsError) {
  const Graph graph = RandomGraph(0);
  const auto network = MakeOnnxNetwork(graph);
  const auto real = network->Compile({graph.inputs[0].shape});
  const SlowProgram program;
  Lockstep lockstep(program, 4, 1);
  const std::vector<int> errors = ParallelMap(9, 9, [&](std::size_t) {
    const std::unique_ptr<Session> session = real->NewSession();
    program.arrivals.count_down();
    try {
      lockstep.Run(*session);
      return 0;
    } catch (const InputError&) {
      return 1;
    }
  });
  EXPECT_EQ(std::ranges::count(errors, 1), 8);
  EXPECT_THAT(program.sizes, testing::Each(testing::Le(4)));
  EXPECT_LT(program.sizes.size(), 9);
}

}  // namespace
}  // namespace skidpad::nn
