#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <set>
#include <string>

#include "skidpad/drivers/camera_model.h"
#include "skidpad/drivers/domain.h"
#include "skidpad/nn/lent_network.h"

namespace skidpad {

struct PlannerTuning;
struct Subject;
namespace parking {
struct OutsideLot;
}

// The start of the name of a driver or network that is a Python object.
inline constexpr std::string_view kLentPrefix = "python:";

// How a subject is found.
struct SubjectName {
  std::string driver;          // A built-in driver, or the path of a model or of a planner's file.
  std::filesystem::path card;  // Empty for the one beside the model.

  // The caller's own objects. With either of the first two, `driver` is only a name.
  std::shared_ptr<const Subject> own_driver;
  std::shared_ptr<const nn::LentNetwork> network;
  std::shared_ptr<const OutsideSimulator> simulator;
  std::shared_ptr<const parking::OutsideLot> lot;
};

// Of a model that skidpad has retrained.
struct Origin {
  std::string model;
  std::string sha256;
  std::string retrained;  // Completes "It was retrained ...".
};

// A driver under test, and the simulator that it drives in. Threads can share it.
struct Subject {
  SubjectName name;    // With absolute paths.
  std::string sha256;  // Of the model's files and what its card says.
  std::function<std::unique_ptr<Driver>()> new_driver;
  std::shared_ptr<const OutsideSimulator> outside;  // Null for skidpad's own car and worlds.
  bool chooses_speed = false;
  std::shared_ptr<const CameraModel> model;      // Null for a driver without a network.
  std::shared_ptr<const PlannerTuning> planner;  // Null for any other driver.

  std::optional<Origin> origin;
  std::set<std::string> guessed_keys, fitted_keys;  // As its card marks them.

  [[nodiscard]] bool sees() const { return new_driver()->view().has_value(); }
  // Its own operating domain, with `overrides` on top.
  [[nodiscard]] Domain DomainWith(std::span<const Fields> overrides) const;
  // `domain` with everyday hazards, unless it says otherwise. The competition's rules and outside
  // simulators have worlds of their own.
  [[nodiscard]] Domain WithHazards(Domain domain) const {
    if (!domain.hazards && domain.rules != Rules::kSbft && outside == nullptr)
      domain.hazards = true;
    return domain;
  }

  // For people: the name without its folder.
  [[nodiscard]] std::string Label() const;
  // What every report on it must say: that it was retrained, or that its card was not all known.
  [[nodiscard]] std::vector<std::string> Caveats() const;

  Domain default_domain;
  std::shared_ptr<const Json> card_toml;
  std::string card_where;
};

Subject LoadSubject(const SubjectName& name);

// A network with a card that is in no file.
Subject SubjectWithCard(const std::shared_ptr<const nn::Network>& network, const Json& card);

// The folder of the models that come with skidpad.
std::filesystem::path BundledModels();

// The model's file, if the driver has one. Throws for a name that is neither known nor a file.
std::optional<std::filesystem::path> ModelPathOf(const SubjectName& name);

// What cases and runs store: enough to find the subject again, and to tell if it has changed.
Json ToJson(const Subject& subject);

struct StoredSubject {
  SubjectName name;
  std::string sha256;

  // `other` where it names a driver or a card, and otherwise the stored name.
  [[nodiscard]] SubjectName NameOr(const SubjectName& other) const;
};
StoredSubject StoredSubjectFromJson(const Json& stored, const std::string& where);

}  // namespace skidpad
