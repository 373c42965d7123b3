// A Python function or PyTorch module as a network: a steering model, a parking policy or a
// classifier.
#include <nlohmann/json.hpp>

#include "loans.h"
#include "skidpad/base/toml.h"
#include "skidpad/nn/lent_network.h"
#include "skidpad/nn/reversible_session.h"

namespace skidpad::python {
namespace {

using FloatArray = nb::ndarray<const float, nb::c_contig, nb::device::cpu>;

std::vector<float> CopyOfFloats(nb::handle array) {
  const auto floats = nb::cast<FloatArray>(array);
  return {floats.data(), floats.data() + floats.size()};
}

std::vector<nn::Port> PortsFrom(nb::handle list) {
  std::vector<nn::Port> ports;
  ports.reserve(nb::len(list));
  for (const nb::handle port : list)
    ports.push_back({nb::cast<std::string>(port[0]), nb::cast<nn::Shape>(port[1])});
  return ports;
}

// NumPy owns the inputs, so the model reads them where they are prepared.
class PythonSession final : public nn::ReversibleSession {
 public:
  PythonSession(Held network, const std::vector<nn::Shape>& shapes) : network_(std::move(network)) {
    const Gil gil;
    arrays_ = Hold(network_->attr("new_inputs")(shapes));
    inputs_.reserve(shapes.size());
    for (const nb::handle array : *arrays_) {
      const auto floats = nb::cast<nb::ndarray<float, nb::c_contig>>(array, /*convert=*/false);
      inputs_.emplace_back(floats.data(), floats.size());
    }
  }

  std::span<float> Input(std::size_t index) override { return inputs_.at(index); }

  void Run() override {
    const Gil gil;
    outputs_.clear();
    const nb::object outputs = network_->attr("run")(*arrays_);
    outputs_.reserve(nb::len(outputs));
    for (const nb::handle output : outputs) outputs_.push_back(CopyOfFloats(output));
  }

  [[nodiscard]] std::span<const float> Output(std::size_t index) const override {
    return outputs_.at(index);
  }

  std::span<const float> Backward(std::size_t input, std::size_t output,
                                  std::span<const float> weights,
                                  const nn::InputRegion& /*region*/) override {
    const Gil gil;
    const nb::object gradient = network_->attr("gradient")(
        *arrays_, input, output,
        ToArray<float>({weights.begin(), weights.end()}, {weights.size()}));
    gradient_ = gradient.is_none() ? std::vector<float>() : CopyOfFloats(gradient);
    return gradient_;
  }

 private:
  Held network_;
  Held arrays_;
  std::vector<std::span<float>> inputs_;
  std::vector<std::vector<float>> outputs_;
  std::vector<float> gradient_;
};

class PythonProgram final : public nn::Program {
 public:
  PythonProgram(Held network, std::vector<nn::Shape> shapes)
      : network_(std::move(network)), shapes_(std::move(shapes)) {
    const Gil gil;
    outputs = PortsFrom(network_->attr("find_outputs")(shapes_));
  }

  [[nodiscard]] std::unique_ptr<nn::Session> NewSession() const override {
    return std::make_unique<PythonSession>(network_, shapes_);
  }

 private:
  Held network_;
  std::vector<nn::Shape> shapes_;
};

class PythonNetwork final : public nn::Network {
 public:
  PythonNetwork(Held network, std::vector<nn::Port> ports) : network_(std::move(network)) {
    inputs = std::move(ports);
  }

  [[nodiscard]] std::unique_ptr<nn::Program> Compile(const std::vector<nn::Shape>& input_shapes,
                                                     nn::Kernels /*kernels*/) const override {
    return std::make_unique<PythonProgram>(network_, input_shapes);
  }

 private:
  Held network_;
};

}  // namespace

void LendNetwork(const std::string& name, nb::handle adapter, app::Objects& objects) {
  const auto card_file = nb::cast<std::string>(adapter.attr("card_file"));
  const auto load = [network = Hold(nb::borrow(adapter)),
                     ports = PortsFrom(adapter.attr("inputs"))] {
    return std::make_unique<PythonNetwork>(network, ports);
  };
  const std::string where = card_file.empty() ? "the card of " + name : card_file;
  const auto card = std::make_shared<Json>(
      card_file.empty() ? ParseJson(nb::cast<std::string>(adapter.attr("card_json")), where)
                        : ReadToml(card_file));
  objects.subjects[name] = {.driver = name,
                            .network = std::make_shared<nn::LentNetwork>(
                                load, nb::cast<std::string>(adapter.attr("version")), card, where)};
}

}  // namespace skidpad::python
