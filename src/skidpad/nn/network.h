#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <vector>

#include "skidpad/base/image.h"
#include "skidpad/nn/onnx_model.h"

namespace skidpad::nn {

// A rectangle, with all its channels, of an image that is laid out in an input's flat values.
struct InputRegion {
  PixelWindow window;
  int rows = 0, columns = 0;  // Of the whole image.
  int row_step = 0, column_step = 0;
};

// Buffers for running a program. One thread uses it at a time, and it runs on that thread alone.
// Values are floats here, whatever the model's own types.
class Session {
 public:
  virtual ~Session() = default;

  // Zero at first, and kept between runs.
  virtual std::span<float> Input(std::size_t index) = 0;
  virtual void Run() = 0;
  // The same result, where only `region` of the input has changed since the last run.
  virtual void RunChanged(const InputRegion& /*region*/) { Run(); }
  [[nodiscard]] virtual std::span<const float> Output(std::size_t index) const = 0;

  // After a run: the gradient of one output value with respect to an input, laid out like that
  // input. Only the values in `region` need be right. No weight's gradient is computed.
  // Valid until this thread asks any session for another. Empty if the model gives none.
  virtual std::span<const float> Gradient(std::size_t input, std::size_t output,
                                          std::size_t element, const InputRegion& region) = 0;
};

// A network made ready for inputs of fixed shapes. Immutable, so threads can share it. It must
// outlive its sessions.
class Program {
 public:
  virtual ~Program() = default;

  [[nodiscard]] virtual std::unique_ptr<Session> NewSession() const = 0;
  // Runs several of its sessions on this thread. On the CPU, each gets the bits that it would
  // alone.
  virtual void RunTogether(std::span<Session* const> sessions) const {
    for (Session* session : sessions) session->Run();
  }

  std::vector<Port> outputs;   // With their actual shapes.
  bool shares_passes = false;  // Otherwise RunTogether saves nothing.
  // Which elements of the first input can reach an output. Empty if any may.
  std::vector<bool> first_input_read;
};

enum class Kernels {
  kFastest,  // Those of chain.h where the graph is a plain chain of layers, and otherwise kGeneral.
  kGeneral,  // Those of fused/compiler.h where it is mostly convolutions, and otherwise kRuntime.
  kRuntime,  // ONNX Runtime forward, and libtorch backward.
  kTorch,
};

// A model file, loaded. It must outlive its programs.
class Network {
 public:
  virtual ~Network() = default;

  // Runs the model once, so a model that does not fit these shapes fails here, with an InputError.
  [[nodiscard]] virtual std::unique_ptr<Program> Compile(
      const std::vector<Shape>& input_shapes, Kernels kernels = Kernels::kFastest) const = 0;
  // Null for TorchScript and for a host's network.
  [[nodiscard]] virtual const OnnxModel* onnx() const { return nullptr; }

  std::vector<Port> inputs;
  std::vector<std::filesystem::path> files;
  bool knows_shapes = false;  // If so, an input with an empty shape is a scalar.
  // Whether it starts by scaling its input as one would an image of 0 to 255. A hint only.
  bool scales_bytes = false;
};

// Reads ONNX, TorchScript, Keras or TFLite, whatever the file's name. PyTorch's other formats get
// the command that converts them. No pickled code is run. `structure` is as for Convert.
std::unique_ptr<Network> LoadNetwork(const std::filesystem::path& path,
                                     const std::filesystem::path& structure = {});

std::unique_ptr<Network> MakeOnnxNetwork(OnnxModel model);
std::unique_ptr<Network> MakeOnnxNetwork(const Graph& graph);
std::unique_ptr<Network> LoadTorchScript(const std::filesystem::path& path);

// Runs a graph on plain data, with each tensor's own type.
std::vector<TensorData> RunGraph(Graph graph, const std::vector<TensorData>& inputs);

// The ONNX operators that libtorch can run, sorted.
std::vector<std::string> SupportedOperators();

}  // namespace skidpad::nn
