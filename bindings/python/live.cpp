#include "bindings/cpp/live_engine.hpp"
#include "bindings/python/contents.hpp"
#include "bindings/python/plans.hpp"
#include "bindings/python/recipes.hpp"

namespace centerburst::python {
namespace {

/// The handler gets copies of the arrays, which it may keep.
void hand_over(const Delivery& delivery, const LiveEngine& engine, nb::handle handler) {
  std::map<std::string, HostCopy> copies;
  for_each_part(delivery, [&](const char* name, const std::optional<ConstArray>& array) {
    if (array) copies.emplace(name, *array);
  });
  const Findings findings = findings_in(engine.checks());
  const std::string validation = to_json(engine.validation()).text();

  const nb::gil_scoped_acquire locked;
  nb::dict arrays;
  for (const auto& [name, copy] : copies) arrays[name.c_str()] = copy.to_numpy();
  nb::dict facts;
  facts["number"] = delivery.number;
  facts["delay_seconds"] = delivery.delay_seconds;
  facts["first_frame"] = delivery.first_frame.number;
  facts["last_frame"] = delivery.last_frame.number;
  facts["first_time"] = delivery.first_frame.time;
  facts["last_time"] = delivery.last_frame.time;
  facts["lost_frames"] = delivery.lost_frames;
  facts["sweep"] = delivery.sweep;
  facts["recipe"] = delivery.recipe;
  handler(arrays, facts, findings, validation,
          nb::cast(engine.restored_last(), nb::rv_policy::reference));
}

/// Its engine's thread may need the GIL to end, so the package closes it before it is freed. The
/// package also keeps the handler alive until then.
class PythonLive {
 public:
  PythonLive(const PythonRecipe& recipe, const Readable& kind, const std::vector<Index>& shape,
             const LiveOptions& options, nb::handle handler, const Execution& execution,
             Validate validate) {
    const Layout frame{view(kind).format(), shape};
    const nb::gil_scoped_release unlocked;
    engine_ = std::make_shared<LiveEngine>(
        recipe.recipe, Camera(recipe.recipe, frame, options, execution, validate),
        [this, handler](const Delivery& delivery) { hand_over(delivery, *running_, handler); });
    running_ = engine_.get();
  }

  /// Runs `work` on the engine without the GIL. Another thread may close it meanwhile.
  template <class Work>
  [[nodiscard]] auto unlocked(const Work& work) const {
    if (!engine_) fail(ErrorKind::config, "the Live is closed.");
    std::shared_ptr<LiveEngine> shared = engine_;
    const nb::gil_scoped_release released;
    const std::shared_ptr<LiveEngine> engine = std::move(shared);
    try {
      return std::invoke(work, *engine);
    } catch (const nb::python_error& error) {
      // The engine throws a handler's error again and again, and Python can be given each only
      // once.
      throw nb::python_error(error);
    }
  }

  /// Returns the last counts.
  LiveCounts close() {
    std::shared_ptr<LiveEngine> engine = std::move(engine_);
    const nb::gil_scoped_release released;
    const LiveCounts counts = engine->counts();
    engine.reset();
    return counts;
  }

 private:
  std::shared_ptr<LiveEngine> engine_;
  /// The same, for the deliveries that come while it is closed.
  const LiveEngine* running_ = nullptr;
};

bool push_frames(const PythonLive& live, const Readable& frames, const std::vector<Index>& numbers,
                 const std::vector<double>& times) {
  const ConstArray stack = view(frames);
  return live.unlocked([&](LiveEngine& engine) {
    const Index count = engine.count_frames(stack);
    if ((numbers.size() > 1 && std::ssize(numbers) != count) ||
        (!times.empty() && std::ssize(times) != count))
      fail(ErrorKind::input,
           "there are {} frames. Give a time for each, and a number for each or for the first.",
           count);
    std::vector<FrameStamp> stamps(numbers.empty() && times.empty() ? 0 : count);
    for (std::size_t i = 0; i < std::min(numbers.size(), stamps.size()); ++i)
      stamps[i].number = numbers[i];
    for (std::size_t i = 0; i < times.size(); ++i) stamps[i].time = times[i];
    return engine.push(stack, stamps);
  });
}

}  // namespace

void bind_live(nb::module_& module) {
  nb::enum_<Overflow>(module, "Overflow")
      .value("block", Overflow::block)
      .value("drop", Overflow::drop);
  nb::enum_<Deliver>(module, "Deliver")
      .value("cubes", Deliver::cubes)
      .value("sweeps", Deliver::sweeps)
      .value("running_mean", Deliver::running_mean);
  nb::enum_<Packing>(module, "Packing")
      .value("none", Packing::none)
      .value("mono12p", Packing::mono12p)
      .value("mono12packed", Packing::mono12_packed);
  nb::class_<LiveOptions>(module, "LiveOptions")
      .def(nb::init<Index, Index, int, Overflow, Deliver, Packing, Index, Index,
                    std::optional<Index>, Index>(),
           "frames"_a, "sweeps"_a, "queue"_a, "overflow"_a, "deliver"_a, "packing"_a, "row_pitch"_a,
           "header_rows"_a, "first_frame"_a.none(), "counter_period"_a);
  nb::class_<LiveCounts>(module, "LiveCounts").def("numbers", [](const LiveCounts& own) {
    return std::tuple(own.frames, own.delivered, own.dropped, own.blocked, own.lost_frames);
  });
  nb::class_<PythonLive>(module, "Live")
      .def(nb::init<const PythonRecipe&, const Readable&, const std::vector<Index>&,
                    const LiveOptions&, nb::handle, const Execution&, Validate>())
      .def("push", &push_frames)
      .def(
          "abandon_sweep",
          [](const PythonLive& live, std::optional<Index> next) {
            live.unlocked([&](LiveEngine& engine) { engine.abandon_sweep(next); });
          },
          "next_frame"_a.none())
      .def(
          "abandon_cube",
          [](const PythonLive& live, std::optional<Index> next) {
            live.unlocked([&](LiveEngine& engine) { engine.abandon_cube(next); });
          },
          "next_frame"_a.none())
      .def("finish", [](const PythonLive& live) { live.unlocked(&LiveEngine::finish); })
      .def("update",
           [](const PythonLive& live, const PythonRecipe& recipe) {
             return live.unlocked([&](LiveEngine& engine) { return engine.update(recipe.recipe); });
           })
      .def("counts", [](const PythonLive& live) { return live.unlocked(&LiveEngine::counts); })
      .def("products",
           [](const PythonLive& live) { return live.unlocked(&LiveEngine::copy_products); })
      .def("close", &PythonLive::close);
}

}  // namespace centerburst::python
