#pragma once

#include <optional>
#include "skidpad/nn/folded_graph.h"
#include "skidpad/nn/network.h"

namespace skidpad::nn {

// A graph as libtorch's operations, on the current device. It must outlive its programs.
class TorchGraph {
 public:
  // Throws Unsupported, naming every operator that is missing.
  explicit TorchGraph(Graph graph);
  ~TorchGraph();

  // Its sessions are ReversibleSessions.
  [[nodiscard]] std::unique_ptr<Program> Compile(const std::vector<Port>& inputs) const;
  // Fused kernels, which outlive the graph; or null if it is no plain chain of layers.
  [[nodiscard]] std::unique_ptr<Program> CompileAsChain(const std::vector<Port>& inputs) const;
  // Nothing if a value that depends on the inputs is no float, for then shapes may vary too.
  [[nodiscard]] std::optional<FoldedGraph> Fold(const std::vector<Port>& inputs) const;

 private:
  std::unique_ptr<const class Interpreter> interpreter_;
};

}  // namespace skidpad::nn
