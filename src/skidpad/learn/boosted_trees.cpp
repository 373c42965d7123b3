#include "skidpad/learn/boosted_trees.h"

#include <LightGBM/c_api.h>

#include "skidpad/base/error.h"
#include "skidpad/base/hash.h"

namespace skidpad::learn {
namespace {

constexpr const char* kQuiet = "verbosity=-1 num_threads=1";
constexpr std::size_t kDigestSize = 64;

void Check(int status) {
  if (status != 0) throw std::runtime_error(fmt::format("LightGBM: {}", LGBM_GetLastError()));
}

// It would write to standard output. Its logger is one for each thread.
void Silence() {
  Check(LGBM_RegisterLogCallback([](const char*) {}));
  // Loading takes no parameters, and would leave threads spinning.
  [[maybe_unused]] static const int kOnce = LGBM_SetMaxThreads(1);
}

std::string Train(const Matrix& inputs, const std::vector<bool>& labels, int trees,
                  const std::string& parameters) {
  Silence();
  DatasetHandle handle = nullptr;
  Check(LGBM_DatasetCreateFromMat(inputs.values.data(), C_API_DTYPE_FLOAT32,
                                  static_cast<int>(inputs.rows()), static_cast<int>(inputs.columns),
                                  1, parameters.c_str(), nullptr, &handle));
  const std::shared_ptr<void> data(handle, LGBM_DatasetFree);
  const std::vector<float> targets(labels.begin(), labels.end());
  Check(LGBM_DatasetSetField(data.get(), "label", targets.data(), static_cast<int>(targets.size()),
                             C_API_DTYPE_FLOAT32));
  Check(LGBM_BoosterCreate(data.get(), parameters.c_str(), &handle));
  const std::shared_ptr<void> booster(handle, LGBM_BoosterFree);
  for (int tree = 0, no_split = 0; tree < trees; ++tree)
    Check(LGBM_BoosterUpdateOneIter(booster.get(), &no_split));
  std::string text;
  std::int64_t size = 0;
  for (int pass = 0; pass < 2; ++pass) {  // The first tells the size.
    text.resize(size);
    Check(LGBM_BoosterSaveModelToString(booster.get(), 0, -1, C_API_FEATURE_IMPORTANCE_SPLIT,
                                        std::ssize(text), &size, text.data()));
  }
  text.pop_back();
  return Sha256(text) + text;
}

}  // namespace

BoostedTrees::BoostedTrees(const Matrix& inputs, const std::vector<bool>& labels, int trees,
                           const std::string& parameters, std::uint64_t seed)
    : BoostedTrees(Train(inputs, labels, trees,
                         fmt::format("objective=binary deterministic=true force_col_wise=true "
                                     "feature_pre_filter=false seed={} {} {}",
                                     seed % 2'000'000'000, kQuiet, parameters))) {}

BoostedTrees::BoostedTrees(std::string text) : text_(std::move(text)) {
  // LightGBM trusts its input, and can crash on a damaged model.
  if (text_.size() < kDigestSize || !text_.starts_with(Sha256(text_.substr(kDigestSize))))
    throw InputError("its trees are damaged");
  Silence();
  BoosterHandle handle = nullptr;
  int trees = 0;
  Check(LGBM_BoosterLoadModelFromString(text_.c_str() + kDigestSize, &trees, &handle));
  booster_.reset(handle, LGBM_BoosterFree);
}

std::vector<double> BoostedTrees::Logits(const Matrix& inputs) const {
  Silence();
  std::vector<double> logits(inputs.rows());
  std::int64_t count = 0;
  Check(LGBM_BoosterPredictForMat(booster_.get(), inputs.values.data(), C_API_DTYPE_FLOAT32,
                                  static_cast<int>(inputs.rows()), static_cast<int>(inputs.columns),
                                  1, C_API_PREDICT_RAW_SCORE, 0, -1, kQuiet, &count,
                                  logits.data()));
  return logits;
}

}  // namespace skidpad::learn
