#include "skidpad/drivers/fitting/guesses.h"

#include "skidpad/base/text.h"

namespace skidpad {
namespace {

struct KnownCamera {
  int width, height;  // Of its frames; 0 for the network's own size.
  double vertical_fov_deg, height_m, pitch_deg, forward_m;
};

// Udacity's is measured from a recording, and DeepManeuver's is published. Donkeycar's is a model
// car's, so its mount on a full-size one is a guess.
constexpr KnownCamera kUdacity{320, 160, 60, 1.24, -7.6, 1};
constexpr KnownCamera kDonkeycar{160, 120, 60, 1.4, -10, 1};
constexpr KnownCamera kDeepManeuver{240, 135, 50, 1.3, 0, 0.4};
constexpr KnownCamera kDashcam{640, 360, 40, 1.3, 0, 1};
constexpr KnownCamera kPlainCamera{0, 0, 60, 1.4, 0, 0.4};

Guesses Likeliest(Guesses guesses) {
  std::ranges::stable_sort(guesses, {}, &Guess::doubt);
  const double least = guesses.front().doubt;
  for (Guess& guess : guesses) guess.doubt -= least;
  return guesses;
}

bool IsNvidiaSize(const NetworkFacts& facts) { return facts.width == 200 && facts.height == 66; }

// Rows dropped from the top and the bottom of a frame, with their doubt.
std::vector<std::tuple<int, int, double>> CropsFor(const NetworkFacts& facts, int width,
                                                   int height) {
  const auto share = [&](int rows_of_160) { return (rows_of_160 * height + 80) / 160; };
  // As many rows as keep the pixels square.
  const int spare = height - facts.height * width / std::max(facts.width, 1);
  if (spare <= 1) return {{0, 0, spare < -1 ? 1 : 0}, {share(60), share(25), spare < -1 ? 1 : 3}};
  const int bonnet = std::min(share(25), spare / 2);
  const bool is_udacity = width == kUdacity.width && height == kUdacity.height;
  // Udacity's course crops 60 and 25 rows, whatever it resizes them to.
  return {{spare - bonnet, bonnet, is_udacity && facts.width == width ? 0 : 1},
          {spare, 0, is_udacity ? 1.5 : 0.5},
          {share(60), share(25), is_udacity && facts.width != width ? 0 : 2},
          {0, 0, 2}};
}

Json SteeringOf(const std::string& kind, const NetworkFacts::Output* output,
                const Json& more = {}) {
  Json table{{"kind", kind}};
  if (output != nullptr) table["output"] = output->port.name;
  if (kind != "lane-mask") table["positive"] = kind == "angle" || kind == "bins" ? "right" : "left";
  if (kind == "angle" || kind == "bins") table.update({{"unit", "share"}, {"full_lock_deg", 25}});
  if (!more.is_null()) table.update(more);
  // Masks come from slow networks, and their path needs no more.
  if (kind == "lane-mask") return {{"steering", table}, {"camera", {{"rate_hz", 5}}}};
  return {{"steering", table}};
}

bool Mentions(const std::string& name, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) {
    return Lowercase(name).find(word) != std::string::npos;
  });
}

// Whether every `stride`th value from `first` on is further ahead than the one before.
bool Advances(std::span<const float> values, std::size_t first, std::size_t stride) {
  for (std::size_t i = first + stride; i < values.size(); i += stride) {
    if (values[i] <= values[i - stride]) return false;
  }
  return values.size() > first + stride && values[values.size() - stride + first] > 2;
}

void AddReadings(const NetworkFacts::Output& output, double doubt, Guesses& guesses) {
  const auto add = [&](const char* kind, double more_doubt, const Json& more = {}) {
    guesses.push_back({SteeringOf(kind, &output, more), doubt + more_doubt});
  };
  const std::string& name = output.port.name;
  const std::span<const float> values = output.values;
  const nn::Shape& shape = output.port.shape;
  if (std::ranges::count_if(shape, [](std::int64_t size) { return size >= 16; }) >= 2) {
    const bool lines = Mentions(name, {"line", "mark"}) || Lowercase(name) == "ll";
    const bool area = Mentions(name, {"area", "driv", "road"}) || Lowercase(name) == "da";
    const bool one_channel = std::ranges::count_if(shape, [](auto size) { return size > 1; }) == 2;
    Json logits = Json::object();
    if (one_channel && (std::ranges::min(values) < 0 || std::ranges::max(values) > 1))
      logits["threshold"] = 0;
    logits["shows"] = "lines";
    add("lane-mask", lines ? -1 : area ? 3 : 0, logits);
    logits["shows"] = "area";
    add("lane-mask", lines ? 3 : 0.5, logits);
    return;
  }
  const std::size_t count = values.size();
  if (count >= 3) {
    const bool sure = AreProbabilities(values);
    // An even number has no bin for straight on.
    const double bins = (sure ? -1 : count > 4 ? 0 : 1) + (count % 2 == 0 ? 1 : 0);
    add("bins", bins, {{"range", {-1, 1}}, {"pick", "likeliest"}});
    add("bins", bins + 1, {{"range", {-1, 1}}, {"pick", "mean"}});
    if (sure) return;
  }
  for (const std::size_t stride : {2, 3}) {
    for (const std::size_t forward : {0, 1}) {
      if (count % stride == 0 && Advances(values, forward, stride))
        add("path", -1, {{"stride", stride}, {"forward_index", forward}});
    }
  }
  for (std::size_t index = 0; index < std::min<std::size_t>(count, 4); ++index)
    add("angle", (index > 0 ? 1 : 0) + (count > 4 ? 1 : 0), {{"index", index}});
  // Sideways places at distances that nothing states are steered by like an angle.
  if (count > 4) add("angle", 1.5, {{"index", count / 2}});
  if (count == 1) add("offset", Mentions(name, {"offset", "cte"}) ? -1 : 3, {{"ahead_m", 0}});
}

}  // namespace

Guesses GuessViews(const NetworkFacts& facts, const CardDraft& draft) {
  const auto size = [&](const char* key, int usual) {
    const Json given = draft.States(key) ? draft.stated()[PointerTo(key)] : Json();
    return given.is_number() ? static_cast<int>(std::clamp<double>(given, 1, 1e4)) : usual;
  };
  const bool widescreen =
      std::abs(9.0 * facts.width / facts.height - 16) < 2.5 && facts.width > 320;
  Guesses guesses;
  for (const auto& [camera, doubt] :
       {std::pair{kUdacity, IsNvidiaSize(facts) || facts.width == 320 ? 0.0 : 1.5},
        {kDonkeycar, facts.width == 160 ? 0 : 2},
        {kDeepManeuver, facts.width == 240 ? 0 : 2},
        {kDashcam, widescreen ? 0 : 2},
        {kPlainCamera, 1.2}}) {
    // A large frame would only be resized away.
    const bool own_size = camera.width == 0 || (widescreen && camera.width == kDashcam.width);
    const int shrink = !own_size && camera.width > 2 * facts.width && camera.width > 320 ? 2 : 1;
    const int width = size("camera.width", own_size ? facts.width : camera.width / shrink);
    const int height = size("camera.height", own_size ? facts.height : camera.height / shrink);
    for (const auto& [top, bottom, crop_doubt] : CropsFor(facts, width, height)) {
      for (const double tilt_deg : {0, -6, 6}) {
        guesses.push_back(
            {{{"camera",
               {{"width", width},
                {"height", height},
                {"vertical_fov_deg", camera.vertical_fov_deg},
                {"height_m", camera.height_m},
                {"forward_m", camera.forward_m},
                {"pitch_deg", std::min(4.0, std::round(10 * (camera.pitch_deg + tilt_deg)) / 10)}}},
              {"image", {{"crop_top", top}, {"crop_bottom", bottom}}}},
             doubt + crop_doubt + (tilt_deg == 0 ? 0 : 1)});
      }
    }
  }
  return Likeliest(guesses);
}

Guesses GuessLooks(const NetworkFacts& facts) {
  // Networks of NVIDIA's size mostly follow its paper in taking YUV.
  const double yuv = IsNvidiaSize(facts) ? -0.5 : 2;
  Guesses guesses;
  for (const auto& [colour, colour_doubt] :
       std::array<std::pair<std::string_view, double>, 6>{{{"rgb", 0},
                                                           {"bgr", 1},
                                                           {"yuv", yuv},
                                                           {"old-yuv", yuv + 0.3},
                                                           {"hsv", 3},
                                                           {"grey", 0}}}) {
    for (const auto& [black, white, doubt] : std::array<std::array<double, 3>, 4>{
             {{0, 1, 0}, {0, 255, 0.7}, {-1, 1, 1}, {-0.5, 0.5, 1.5}}}) {
      if (facts.is_grey != (colour == "grey") || (facts.takes_bytes && white != 255)) continue;
      guesses.push_back(
          {{{"image", {{"colour", colour}, {"range", {black, white}}}}}, colour_doubt + doubt});
    }
  }
  if (!facts.is_grey && !facts.takes_bytes) {
    const Json imagenet{{"colour", "rgb"},
                        {"range", {0, 1}},
                        {"mean", {0.485, 0.456, 0.406}},
                        {"std", {0.229, 0.224, 0.225}}};
    guesses.push_back({{{"image", imagenet}}, 1});
  }
  return Likeliest(guesses);
}

Guesses GuessReadings(const NetworkFacts& facts, const CardDraft& draft) {
  Guesses guesses;
  double place = 0;
  for (const NetworkFacts::Output& output : facts.outputs) {
    const std::string& name = output.port.name;
    if (output.values.empty()) continue;
    if (draft.States("steering.output") && draft.stated()["steering"]["output"] != name) continue;
    const bool steers = Mentions(name, {"steer", "angle"});
    const bool is_other = Mentions(name, {"throttle", "speed", "brak", "coll"});
    AddReadings(output, steers ? -3 : is_other ? 4 : place, guesses);
    place += 0.5;
  }
  if (draft.States("steering.kind")) {
    std::string kind = NormalName(PlainText(draft.stated()["steering"]["kind"]));
    std::ranges::replace(kind, '_', '-');
    std::erase_if(guesses, [&](const Guess& one) { return one.keys["steering"]["kind"] != kind; });
    if (guesses.empty()) guesses.push_back({SteeringOf(kind, nullptr)});
  }
  if (guesses.empty()) guesses.push_back({SteeringOf("angle", nullptr)});
  return Likeliest(guesses);
}

Guesses GuessLayouts(const CardDraft& draft) {
  const auto stated = [&](const char* key) {
    const Json given = draft.States(key) ? draft.stated()[PointerTo(key)] : Json();
    return given.is_number() ? std::optional<double>(given) : std::nullopt;
  };
  Guesses guesses;
  for (const auto& [usual_m, lanes, markings, side, doubt] :
       {std::tuple{8.0, 2, "solid-yellow", "right", 0.0},
        {7, 1, "edges-only", "right", 0.5},
        {7.2, 2, "dashed-white", "right", 0.7},
        {10, 1, "edges-only", "right", 1},
        {4.5, 1, "edges-only", "right", 1.5},
        {8, 1, "solid-yellow", "right", 1},
        {7, 1, "dashed-white", "right", 2},
        {7.2, 2, "dashed-white", "left", 2.5},
        {7, 1, "none", "right", 3}}) {
    const std::optional<double> lane_m = stated("domain.lane_width");
    const double road_m = stated("domain.road_width").value_or(lane_m ? *lane_m * lanes : usual_m);
    guesses.push_back({{{"domain",
                         {{"road_width", road_m},
                          {"lane_width", road_m >= 5 ? road_m / lanes : road_m},
                          {"markings", markings},
                          {"side", side}}}},
                       doubt});
  }
  return guesses;
}

Guesses GuessSpeedUnits(const NetworkFacts& facts) {
  if (!facts.feeds.contains("speed")) return {{Json::object()}};
  Guesses guesses;
  for (const char* unit : {"m/s", "km/h", "mph"})
    guesses.push_back({{{"speed", {{"unit", unit}}}}, guesses.empty() ? 0.0 : 1.0});
  return guesses;
}

Json CardBase(const NetworkFacts& facts, const CardDraft& draft) {
  Json card = draft.guessed();
  for (const char* table : {"steering", "domain"}) card.erase(table);
  if (card.contains("image")) {
    for (const char* key : {"mean", "std"}) card["image"].erase(key);
  }
  card["image"].update(facts.image);
  const bool has_feeds = std::ranges::any_of(
      FeedKinds(), [&](const FeedKind& kind) { return draft.stated().contains(kind.table); });
  if (!has_feeds) card.merge_patch(facts.feeds);
  return card;
}

std::string StarterCard(const nn::Network& network) {
  const CardDraft nothing;
  const NetworkFacts facts = InspectNetwork(network, nothing.stated());
  Json card = CardBase(facts, nothing);
  std::set<std::string> guessed{"speed.unit", "state", "constant"};
  for (const Guesses& guesses :
       {GuessViews(facts, nothing), GuessLooks(facts), GuessReadings(facts, nothing)}) {
    card.merge_patch(guesses.front().keys);
    for (const std::string& key : KeysOf(guesses.front().keys)) guessed.insert(key);
  }
  return "# A starting model card. Where you know a value, put it in and take its mark away.\n"
         "# `skidpad doctor` fits what is missing, or still marked as a guess.\n" +
         CardText(card, guessed, "guess");
}

}  // namespace skidpad
