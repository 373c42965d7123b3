#include "skidpad/nn/onnx_runtime.h"

#include <onnxruntime/core/session/onnxruntime_cxx_api.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <regex>

#include "skidpad/base/aligned.h"

namespace skidpad::nn {

struct RuntimeModel::Loaded {
  Ort::Session session{nullptr};
  std::vector<std::string> outputs;
};

namespace {

// Without the places in its own source.
InputError Reworded(const Ort::Exception& error) {
  static const std::regex source(
      R"((/\S+\.(cc|h):\d+ .*?\) (const )?(\[with [^\]]*\] )?)|\s*\n[\s\S]*)");
  const std::string text = std::string(error.what()).substr(0, 1500);
  return InputError("ONNX Runtime says: {}", std::regex_replace(text, source, "").substr(0, 500));
}

// Calls `use` with a value of the C++ type for `type`. False if that is no number.
template <class Use>
bool WithType(ONNXTensorElementDataType type, const Use& use) {
  const auto among = [&]<class... Types>(Types... values) {
    return ((Ort::TypeToTensorType<Types>::type == type && (use(values), true)) || ...);
  };
  return among(float{}, double{}, Ort::Float16_t{}, Ort::BFloat16_t{}, bool{}, std::int8_t{},
               std::int16_t{}, std::int32_t{}, std::int64_t{}, std::uint8_t{}, std::uint16_t{},
               std::uint32_t{}, std::uint64_t{});
}

template <class Type>
Type FromFloat(float value) {
  if constexpr (std::is_same_v<Type, bool>) {
    return std::abs(value) > 0.5F;
  } else if constexpr (std::is_integral_v<Type>) {
    using Limits = std::numeric_limits<Type>;
    const double whole = std::isnan(value) ? 0 : std::rint(value);
    return static_cast<Type>(
        std::clamp<double>(whole, std::max<double>(Limits::min(), -0x1p62),
                           std::min(static_cast<double>(Limits::max()), 0x1p62)));
  } else {
    return static_cast<Type>(value);
  }
}

class RuntimePass final : public ForwardPass {
 public:
  RuntimePass(RuntimeModel::Loaded& model, std::vector<Port> ports)
      : model_(model), ports_(std::move(ports)), widened_(model.outputs.size()) {
    const auto memory = Ort::MemoryInfo::CreateCpu(OrtArenaAllocator, OrtMemTypeDefault);
    floats_.reserve(ports_.size());
    for (const Port& port : ports_) {
      auto& floats = floats_.emplace_back(ElementCount(port.shape));
      input_names_.push_back(port.name.c_str());
      inputs_.push_back(port.type == ElementType::kFloat
                            ? Ort::Value::CreateTensor(memory, floats.data(), floats.size(),
                                                       port.shape.data(), port.shape.size())
                            : Ort::Value::CreateTensor(Ort::AllocatorWithDefaultOptions(),
                                                       port.shape.data(), port.shape.size(),
                                                       TypeOf(port)));
    }
    for (const std::string& name : model.outputs) output_names_.push_back(name.c_str());
  }

  std::span<float> Input(std::size_t index) override { return floats_.at(index); }

  void Run() override {
    for (std::size_t i = 0; i < ports_.size(); ++i) {
      if (ports_[i].type == ElementType::kFloat) continue;
      WithType(TypeOf(ports_[i]), [&]<class Type>(Type) {
        std::ranges::transform(floats_[i], inputs_[i].GetTensorMutableData<Type>(),
                               FromFloat<Type>);
      });
    }
    outputs_.clear();
    results_.clear();
    try {
      results_ = model_.session.Run(Ort::RunOptions(nullptr), input_names_.data(), inputs_.data(),
                                    inputs_.size(), output_names_.data(), output_names_.size());
    } catch (const Ort::Exception& error) {
      throw Reworded(error);
    }
    for (std::size_t i = 0; i < results_.size(); ++i) {
      const auto info = results_[i].GetTensorTypeAndShapeInfo();
      WithType(info.GetElementType(), [&]<class Type>(Type) {
        const std::span values(results_[i].GetTensorData<Type>(), info.GetElementCount());
        if constexpr (std::is_same_v<Type, float>) {
          outputs_.push_back(values);
        } else {
          widened_[i].resize(values.size());
          std::ranges::transform(values, widened_[i].begin(),
                                 [](Type value) { return static_cast<float>(value); });
          outputs_.emplace_back(widened_[i]);
        }
      });
    }
  }

  [[nodiscard]] std::span<const float> Output(std::size_t index) const override {
    return outputs_.at(index);
  }

  [[nodiscard]] std::vector<Port> Outputs() const override {
    std::vector<Port> ports;
    ports.reserve(results_.size());
    for (std::size_t i = 0; i < results_.size(); ++i)
      ports.push_back({model_.outputs[i], results_[i].GetTensorTypeAndShapeInfo().GetShape()});
    return ports;
  }

 private:
  static ONNXTensorElementDataType TypeOf(const Port& port) {
    return static_cast<ONNXTensorElementDataType>(port.type);
  }

  RuntimeModel::Loaded& model_;
  std::vector<Port> ports_;
  std::vector<AlignedFloats> floats_;
  std::vector<const char*> input_names_, output_names_;
  std::vector<Ort::Value> inputs_, results_;
  std::vector<std::vector<float>> widened_;
  std::vector<std::span<const float>> outputs_;
};

Ort::Session NewRuntimeSession(const OnnxModel& model, bool fuses_integers) {
  // Never destroyed, because a host's threads may outlive our static objects.
  static const auto* const environment = new Ort::Env(ORT_LOGGING_LEVEL_FATAL, "skidpad");
  Ort::SessionOptions options;
  // Drives run side by side, and a pass that is not split gives the same bits on any threads.
  options.SetIntraOpNumThreads(1).SetInterOpNumThreads(1).SetLogSeverityLevel(4);
  // Without either, on processors without VNNI, sums of 8-bit products can saturate.
  options.AddConfigEntry(fuses_integers ? "session.x64quantprecision" : "session.disable_quant_qdq",
                         "1");
  return {*environment, model.bytes.data(), model.bytes.size(), options};
}

}  // namespace

RuntimeModel::RuntimeModel(const OnnxModel& model) : loaded_(std::make_unique<Loaded>()) {
  try {
    try {
      loaded_->session = NewRuntimeSession(model, /*fuses_integers=*/true);
    } catch (const Ort::Exception&) {
      // Its rewriting for processors without VNNI breaks on weights that share a zero point.
      if (!model.operators.contains("DequantizeLinear")) throw;
      loaded_->session = NewRuntimeSession(model, /*fuses_integers=*/false);
    }
    Ort::Session& session = loaded_->session;
    const std::vector<std::string> names = session.GetOutputNames();
    for (std::size_t i = 0; i < names.size(); ++i) {
      const Ort::TypeInfo type = session.GetOutputTypeInfo(i);
      if (type.GetONNXType() == ONNX_TYPE_TENSOR &&
          WithType(type.GetTensorTypeAndShapeInfo().GetElementType(), [](auto) {}))
        loaded_->outputs.push_back(names[i]);
    }
  } catch (const Ort::Exception& error) {
    throw Reworded(error);
  }
}

RuntimeModel::~RuntimeModel() = default;

std::unique_ptr<ForwardPass> RuntimeModel::NewPass(const std::vector<Port>& inputs) const {
  return std::make_unique<RuntimePass>(*loaded_, inputs);
}

}  // namespace skidpad::nn
