#pragma once

// Python objects behind the C++ interfaces. They are the adapters of skidpad/_loans.py, which check
// what the user's own objects return.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <memory>
#include <span>

#include "options.h"
#include "skidpad/base/host.h"

namespace skidpad::python {

namespace nb = nanobind;

// A reference that any thread may copy or drop without the GIL.
using Held = std::shared_ptr<const nb::object>;

inline Held Hold(nb::object object) {
  return {new nb::object(std::move(object)), [](const nb::object* held) {
            const nb::gil_scoped_acquire lock;
            delete held;
          }};
}

// Taken around each call into Python, from any thread.
class Gil {
 public:
  Gil() {
    StopIfInterrupted();
    // Otherwise each call would make a thread state, which is slow and forgets threading.local.
    struct KeptThreadState {
      nb::gil_scoped_acquire made;
      nb::gil_scoped_release idle;
    };
    if (PyGILState_GetThisThreadState() == nullptr) {
      thread_local const KeptThreadState kept;
    }
    lock_.emplace();
  }

 private:
  std::optional<nb::gil_scoped_acquire> lock_;
};

// A NumPy array that owns `values`.
template <class Value>
nb::object ToArray(std::vector<Value> values, std::initializer_list<std::size_t> shape) {
  auto* kept = new std::vector<Value>(std::move(values));
  const nb::capsule owner(
      kept, [](void* held) noexcept { delete static_cast<std::vector<Value>*>(held); });
  return nb::ndarray<nb::numpy, Value>(kept->data(), shape, owner).cast();
}

// These need the GIL.
nb::object ToArray(std::span<const Vec2> points);
void LendDriver(const std::string& name, nb::handle adapter, app::Objects& objects);
void LendSimulator(const std::string& name, nb::handle adapter, app::Objects& objects);
void LendGenerator(const std::string& name, nb::handle adapter, app::Objects& objects);
void LendLot(const std::string& name, nb::handle adapter, app::Objects& objects);
void LendNetwork(const std::string& name, nb::handle adapter, app::Objects& objects);

// A call from Python: its keywords as JSON, and each loan as (kind, name, adapter).
std::shared_ptr<const app::Arguments> ArgumentsOf(const std::string& options,
                                                  std::vector<app::Flag> flags,
                                                  const nb::list& loans);
// Does the work without the GIL. Ctrl-C stops it at its next check. A second one leaves it behind,
// so `work` owns all that it uses.
void RunInterruptibly(std::function<void()> work,
                      std::function<void(const Json&)> take_result = {});

// In the order of COLUMNS in skidpad/_runs.py.
std::array<double, 14> RowOf(const DriveSample& sample);
void DefineTrace(nb::module_& module);
void DefineEnvironment(nb::module_& module);

}  // namespace skidpad::python
