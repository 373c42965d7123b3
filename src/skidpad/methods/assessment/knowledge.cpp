#include "skidpad/methods/assessment/knowledge.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <map>
#include <memory>
#include <set>
#include <system_error>
#include <utility>

#include "skidpad/base/text.h"
#include "skidpad/methods/assessment/labels.h"

namespace skidpad::assessment {
namespace {

// The edges in one language, in a temporary file. Each step along the links reads them again, and
// that is a small part of a dump.
class EdgeFile {
 public:
  using Edge = std::array<std::string_view, 4>;  // In the order of a Triple.

  EdgeFile() : file_(std::tmpfile(), &Close) { Check(file_ != nullptr); }

  void Add(const Edge& edge) {
    Sizes sizes{};
    std::ranges::transform(edge, sizes.begin(), [](auto s) { return std::uint32_t(s.size()); });
    text_.assign(reinterpret_cast<const char*>(sizes.data()), sizeof sizes);
    for (const std::string_view part : edge) text_ += part;
    Check(std::fwrite(text_.data(), text_.size(), 1, file_.get()) == 1);
  }

  void ForEach(const std::function<void(const Edge&)>& visit) {
    Check(std::fseek(file_.get(), 0, SEEK_SET) == 0);
    for (Sizes sizes{}; std::fread(sizes.data(), sizeof sizes, 1, file_.get()) == 1;) {
      text_.resize(sizes[0] + sizes[1] + sizes[2] + sizes[3]);
      Check(std::fread(text_.data(), 1, text_.size(), file_.get()) == text_.size());
      Edge edge;
      for (std::size_t i = 0, start = 0; i < edge.size(); start += sizes[i++])
        edge[i] = std::string_view(text_).substr(start, sizes[i]);
      visit(edge);
    }
  }

 private:
  using Sizes = std::array<std::uint32_t, 4>;

  static void Close(std::FILE* file) { std::fclose(file); }
  static void Check(bool succeeded) {
    if (!succeeded)
      throw std::system_error(errno, std::generic_category(), "cannot use a temporary file");
  }

  std::unique_ptr<std::FILE, decltype(&Close)> file_;
  std::string text_;
};

std::vector<std::string> PartsOf(std::string_view value) {
  std::vector<std::string> parts(1);
  while (!value.empty()) {
    const std::string_view word = value.substr(0, value.find(' '));
    value.remove_prefix(std::min(word.size() + 1, value.size()));
    if (word == "and" || word == "or" || word == ",") {
      parts.emplace_back();
    } else {
      (parts.back() += parts.back().empty() ? "" : " ") += word;
    }
  }
  std::erase(parts, "");
  return parts;
}

// Gathers one object's facts, a step further from it with each pass over the edges.
class Walk {
 public:
  explicit Walk(const std::string& object) : reached_{object}, frontier_{{object, ""}} {}

  void Visit(const EdgeFile::Edge& edge, bool follows_links) {
    const auto [subject, relation, value, source] = edge;
    const auto from = frontier_.find(subject);
    const auto to = frontier_.find(value);
    if (from == frontier_.end() && to == frontier_.end()) return;
    const std::string kind = Squash(relation);
    const bool two_way = kind == "synonym" || kind == "formof";
    const bool forward = from != frontier_.end();
    if (!forward && !two_way) return;
    const std::string& path = (forward ? from : to)->second;
    Fact fact{std::string(subject), std::string(relation), std::string(value), std::string(source),
              path};
    if (!two_way && kind != "isa") {
      for (const std::string& part : PartsOf(value)) {
        fact.value = part;
        Keep(fact);
      }
      return;
    }
    const std::string other(forward ? value : subject);
    fact.is_link = follows_links;
    if (reached_.contains(other) || !Keep(fact) || !follows_links) return;
    reached_.insert(other);
    next_[other] = fmt::format("{}{}{} {}", path, path.empty() ? "" : ", ", relation, other);
  }

  // False once there is nowhere left to go.
  bool Advance() {
    frontier_ = std::exchange(next_, {});
    return !frontier_.empty();
  }

  std::vector<Fact> facts;
  bool overflowed = false;

 private:
  bool Keep(const Fact& fact) {
    overflowed = overflowed || facts.size() == Knowledge::kMaxFacts;
    if (overflowed || !known_.insert({fact.subject, Squash(fact.relation), fact.value}).second)
      return false;
    facts.push_back(fact);
    return true;
  }

  std::set<std::string> reached_;
  std::map<std::string, std::string, std::less<>> frontier_, next_;  // Each with its path.
  std::set<std::array<std::string, 3>> known_;
};

}  // namespace

Knowledge LookUp(const KnowledgeGraph& graph, std::span<const std::string> objects) {
  Knowledge knowledge;
  EdgeFile edges;
  for (const Triple& fact : graph.facts) {
    edges.Add(
        {ConceptOf(fact.subject), RelationOf(fact.relation), ConceptOf(fact.value), fact.source});
  }
  for (const std::filesystem::path& file : graph.files) {
    std::ranges::move(
        ReadTriples(file, graph.language,
                    [&](const Triple& edge) {
                      edges.Add({edge.subject, edge.relation, edge.value, edge.source});
                    }),
        std::back_inserter(knowledge.notes));
  }
  std::vector<Walk> walks;
  walks.reserve(objects.size());
  for (const std::string& object : objects) walks.emplace_back(ConceptOf(object));
  for (int step = 0, going = 1; going > 0; ++step) {
    edges.ForEach([&](const EdgeFile::Edge& edge) {
      for (Walk& walk : walks) walk.Visit(edge, step < graph.depth);
    });
    going = 0;
    for (Walk& walk : walks) going += walk.Advance() ? 1 : 0;
  }
  for (std::size_t i = 0; i < walks.size(); ++i) {
    knowledge.facts.push_back(std::move(walks[i].facts));
    if (walks[i].overflowed) {
      knowledge.notes.push_back(fmt::format("Only the {} facts nearest to '{}' were used.",
                                            Knowledge::kMaxFacts, objects[i]));
    }
  }
  return knowledge;
}

bool Mentions(std::string_view value, std::string_view phrase) {
  return fmt::format(" {} ", value).find(fmt::format(" {} ", ConceptOf(phrase))) !=
         std::string::npos;
}

}  // namespace skidpad::assessment
