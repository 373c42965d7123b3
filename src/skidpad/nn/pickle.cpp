#include "skidpad/nn/pickle.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <map>

namespace skidpad::nn {
namespace {

using Kind = PickleValue::Kind;

constexpr std::size_t kMaxOperations = 1'000'000;

[[noreturn]] void Damaged() { throw InputError("its pickle is damaged, or is not one of weights"); }

class Machine {
 public:
  Machine(ByteReader& reader, std::deque<PickleValue>& values) : reader_(reader), values_(values) {}

  const PickleValue* Run() {
    for (std::size_t count = 0; count < kMaxOperations; ++count) {
      const std::uint64_t code = reader_.Number(1);
      if (code == '.') return Pop();
      if (!ReadPlain(code) && !ReadContainer(code) && !ReadMemo(code) && !ReadObject(code))
        throw InputError("its pickle uses operation {:#04x}, which weights do not need", code);
    }
    Damaged();
  }

 private:
  using Items = std::vector<const PickleValue*>;

  bool Push(PickleValue value) {
    stack_.push_back(&values_.emplace_back(std::move(value)));
    return true;
  }
  bool PushInteger(std::int64_t integer) { return Push({Kind::kInteger, integer}); }
  bool PushText(std::size_t length_size) {
    return Push({.kind = Kind::kText, .text = reader_.Take(reader_.Number(length_size))});
  }
  bool PushOther(std::size_t skipped_bytes) {
    reader_.Take(skipped_bytes);
    return Push({});
  }
  PickleValue& Top() {
    if (stack_.empty()) Damaged();
    return *stack_.back();
  }
  const PickleValue* Pop() { return Pop(1)[0]; }
  Items Pop(std::size_t count) {
    if (count > stack_.size()) Damaged();
    Items items(stack_.end() - static_cast<std::ptrdiff_t>(count), stack_.end());
    stack_.resize(stack_.size() - count);
    return items;
  }
  Items PopToMark() {
    if (marks_.empty()) Damaged();
    const std::size_t mark = marks_.back();
    marks_.pop_back();
    return Pop(stack_.size() - mark);
  }
  bool Extend(Items PickleValue::* part, const Items& items) {
    (Top().*part).insert((Top().*part).end(), items.begin(), items.end());
    return true;
  }

  bool ReadPlain(std::uint64_t code) {
    switch (code) {
      case 0x80:  // PROTO
      case 0x95:  // FRAME
        reader_.Take(code == 0x80 ? 1 : 8);
        return true;
      case 'K':
        return PushInteger(static_cast<std::int64_t>(reader_.Number(1)));
      case 'M':
        return PushInteger(static_cast<std::int64_t>(reader_.Number(2)));
      case 'J':
        return PushInteger(static_cast<std::int32_t>(reader_.Number(4)));
      case 0x8a:  // LONG1
        return PushOther(reader_.Number(1));
      case 'G': {
        std::uint64_t bits = 0;
        for (int i = 0; i < 8; ++i) bits = bits << 8U | reader_.Number(1);
        return Push({.kind = Kind::kReal, .real = std::bit_cast<double>(bits)});
      }
      case 'N':
        return PushOther(0);
      case 0x88:  // NEWTRUE
      case 0x89:  // NEWFALSE
        return PushInteger(code == 0x88 ? 1 : 0);
      case 'U':
      case 'C':
      case 0x8c:  // SHORT_BINUNICODE
        return PushText(1);
      case 'T':
      case 'B':
      case 'X':
        return PushText(4);
      case 0x8e:  // BINBYTES8
      case 0x96:  // BYTEARRAY8
        return PushText(8);
      default:
        return false;
    }
  }

  bool ReadContainer(std::uint64_t code) {
    switch (code) {
      case '(':
        marks_.push_back(stack_.size());
        return true;
      case ')':
      case ']':
      case '}':
      case 0x8f:  // EMPTY_SET
        return Push({Kind::kList});
      case 't':
        return Push({.kind = Kind::kList, .items = PopToMark()});
      case 0x85:  // TUPLE1 to TUPLE3
      case 0x86:
      case 0x87:
        return Push({.kind = Kind::kList, .items = Pop(code - 0x84)});
      case 'a':
      case 'e':
      case 0x90:  // ADDITEMS
        return Extend(&PickleValue::items, code == 'a' ? Pop(1) : PopToMark());
      case 's':
      case 'u':
        return Extend(&PickleValue::entries, code == 's' ? Pop(2) : PopToMark());
      default:
        return false;
    }
  }

  bool ReadMemo(std::uint64_t code) {
    if (code == 'q' || code == 'r' || code == 0x94) {  // The last is MEMOIZE.
      const std::uint64_t key = code == 0x94 ? memo_.size() : reader_.Number(code == 'q' ? 1 : 4);
      memo_[key] = &Top();
      return true;
    }
    if (code != 'h' && code != 'j') return false;
    const auto found = memo_.find(reader_.Number(code == 'h' ? 1 : 4));
    if (found == memo_.end()) Damaged();
    stack_.push_back(found->second);
    return true;
  }

  bool ReadObject(std::uint64_t code) {
    switch (code) {
      case 'c':
        return Push({.kind = Kind::kGlobal, .module = reader_.Line(), .text = reader_.Line()});
      case 0x93: {  // STACK_GLOBAL
        const Items names = Pop(2);
        return Push({.kind = Kind::kGlobal, .module = names[0]->text, .text = names[1]->text});
      }
      case 'R':
      case 0x81:  // NEWOBJ
        return Push({.kind = Kind::kCall, .items = Pop(2)});
      case 'Q':
        return Push({.kind = Kind::kPersistent, .items = Pop(1)});
      case 'b': {
        const PickleValue* state = Pop();
        Top().state = state;
        return true;
      }
      default:
        return false;
    }
  }

  ByteReader& reader_;
  std::deque<PickleValue>& values_;
  std::vector<PickleValue*> stack_;
  std::vector<std::size_t> marks_;
  std::map<std::uint64_t, PickleValue*> memo_;
};

}  // namespace

const PickleValue& PickleValue::operator[](std::size_t index) const {
  if (index >= items.size()) Damaged();
  return *items[index];
}

const PickleValue* PickleValue::Find(std::string_view key) const {
  const std::vector<const PickleValue*>& pairs =
      entries.empty() && state != nullptr ? state->entries : entries;
  for (std::size_t i = 0; i + 1 < pairs.size(); i += 2) {
    if (pairs[i]->text == key) return pairs[i + 1];
  }
  return nullptr;
}

// Up to protocol 4 an array's state holds its type and bytes, and after that its arguments do.
std::vector<double> PickleValue::Numbers() const {
  if (kind != Kind::kCall) return {};
  const bool from_buffer = (*this)[0].text == "_frombuffer";
  if (!from_buffer && ((*this)[0].text != "_reconstruct" || state == nullptr)) return {};
  const std::string_view type = (from_buffer ? (*this)[1][1] : (*state)[2])[1][0].text;
  const std::string_view bytes = (from_buffer ? (*this)[1][0] : (*state)[4]).text;
  const auto read = [&]<class Number>(Number number) {
    std::vector<double> numbers(bytes.size() / sizeof number);
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      std::memcpy(&number, &bytes[i * sizeof number], sizeof number);
      numbers[i] = number;
    }
    return numbers;
  };
  return type == "f8" ? read(0.0) : type == "f4" ? read(0.0F) : std::vector<double>();
}

Pickle::Pickle(ByteReader& reader) : root_(Machine(reader, values_).Run()) {}

}  // namespace skidpad::nn
