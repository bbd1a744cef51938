#include <algorithm>
#include <cmath>
#include <cstdio>
#include <new>

#include "centerburst/centerburst.h"
#include "centerburst/centerburst.hpp"
#include "core/error.hpp"

namespace cb = centerburst;

/// Keeps warnings and checks for as long as a C caller may read them.
class KeptFindings {
 public:
  centerburst_warnings keep(std::vector<std::string> warnings) {
    texts_ = std::move(warnings);
    pointers_.clear();
    for (const std::string& text : texts_) pointers_.push_back(text.c_str());
    return {static_cast<std::int32_t>(pointers_.size()), pointers_.data()};
  }

  centerburst_checks keep(std::vector<cb::Check> checks) {
    checks_ = std::move(checks);
    entries_.clear();
    for (const cb::Check& check : checks_)
      entries_.push_back({check.name.c_str(), static_cast<std::int32_t>(check.status),
                          check.value.value_or(NAN), check.limit.value_or(NAN)});
    return {static_cast<std::int32_t>(entries_.size()), entries_.data()};
  }

 private:
  std::vector<std::string> texts_;
  std::vector<const char*> pointers_;
  std::vector<cb::Check> checks_;
  std::vector<centerburst_check> entries_;
};

// NOLINTBEGIN(readability-identifier-naming): C's names
struct centerburst_recipe : cb::Recipe {};
struct centerburst_plan : cb::Plan {};
struct centerburst_live : cb::Live {
  KeptFindings kept = {};
};
struct centerburst_transform : cb::Transform {};
struct centerburst_matched_filter : cb::MatchedFilter {};
struct centerburst_runner : cb::Runner {
  cb::RunOptions options = {};
  KeptFindings kept = {};
};
// NOLINTEND(readability-identifier-naming)

namespace {

static_assert(CENTERBURST_FLOAT64 == static_cast<int>(cb::SampleType::float64) &&
              CENTERBURST_DEVICE == static_cast<int>(cb::Memory::device) &&
              CENTERBURST_CUDA == static_cast<int>(cb::BackendKind::cuda) &&
              CENTERBURST_VALIDATE_ALL == static_cast<int>(cb::Validate::all) &&
              CENTERBURST_SKIPPED == static_cast<int>(cb::Check::Status::skipped) &&
              CENTERBURST_DROP == static_cast<int>(cb::Overflow::drop));

/// Not a string, since running out of memory must be reported too.
thread_local std::array<char, 2048> last_error;

/// What the handler on this thread is being given, if one runs.
thread_local const cb::Delivery* present_delivery = nullptr;

/// The one place where exceptions become statuses.
template <class Action>
centerburst_status guarded(const Action& action) noexcept {
  const auto report = [](const char* text, centerburst_status status) {
    std::snprintf(last_error.data(), last_error.size(), "%s", text);
    return status;
  };
  try {
    action();
    return CENTERBURST_OK;
  } catch (const cb::Error& error) {
    return report(error.what(), error.kind() == cb::ErrorKind::check
                                    ? CENTERBURST_ERROR_CHECK
                                    : static_cast<centerburst_status>(error.kind()));
  } catch (const std::bad_alloc&) {
    return report("the machine is out of memory.", CENTERBURST_ERROR_MEMORY);
  } catch (const std::exception& error) {
    return report(error.what(), CENTERBURST_ERROR_OTHER);
  } catch (...) {
    return report("a callback threw an exception.", CENTERBURST_ERROR_OTHER);
  }
}

template <class T>
T& given(T* pointer, const char* name) {
  if (pointer == nullptr) cb::fail(cb::ErrorKind::input, "{} is a null pointer.", name);
  return *pointer;
}

/// The handle is null if that fails.
template <class Handle, class Make>
centerburst_status create(Handle** handle, const Make& make) {
  return guarded([&] {
    given(handle, "the place for the handle") = nullptr;
    *handle = new Handle{make()};
  });
}

void obey(std::int32_t answer) {
  if (answer != 0) cb::fail(cb::ErrorKind::cancelled, "a callback returned {}.", answer);
}

cb::Array from_c(const centerburst_array* pointer, const char* name) {
  const centerburst_array& array = given(pointer, name);
  if (array.rank < 0 || array.rank > std::ssize(array.shape))
    cb::fail(cb::ErrorKind::input, "{} has the rank {}, and 0 to 8 are possible.", name,
             array.rank);
  if (array.memory != CENTERBURST_HOST && array.memory != CENTERBURST_DEVICE)
    cb::fail(cb::ErrorKind::input, "{} has the unknown memory {}.", name, array.memory);
  return {array.data,
          {static_cast<cb::SampleType>(array.type), array.is_complex != 0},
          std::span(array.shape).first(array.rank),
          static_cast<cb::Memory>(array.memory)};
}

std::optional<cb::Array> if_wanted(const centerburst_array& array, const char* name) {
  return array.data != nullptr ? std::optional(from_c(&array, name)) : std::nullopt;
}

cb::Execution from_c(const centerburst_execution* execution) {
  if (execution == nullptr) return {};
  return {static_cast<cb::BackendKind>(execution->backend), execution->threads};
}

centerburst_array to_c(const std::optional<cb::ConstArray>& array) {
  if (!array) return {nullptr, 0, 0, 0, -1, {}};
  centerburst_array result{const_cast<void*>(array->data()),
                           static_cast<std::int32_t>(array->format().type),
                           array->format().is_complex ? 1 : 0,
                           static_cast<std::int32_t>(array->memory()),
                           static_cast<std::int32_t>(array->shape().size()),
                           {}};
  std::ranges::copy(array->shape(), result.shape);
  return result;
}

centerburst_validation to_c(const cb::Validation& validation) {
  return {static_cast<std::int32_t>(validation.mode),
          validation.pixels,
          validation.noise_pixels,
          validation.other_pixels,
          validation.undetermined_bins,
          validation.largest_error,
          validation.tolerance};
}

centerburst_array layout_to_c(const std::optional<cb::Layout>& of) {
  return to_c(of ? std::optional(cb::ConstArray(nullptr, of->format, of->shape)) : std::nullopt);
}

centerburst_products to_c(const cb::Products& products) {
  return {{layout_to_c(products.spectra), layout_to_c(products.zpd), layout_to_c(products.flags),
           layout_to_c(products.noise), layout_to_c(products.phase)},
          products.axis.data(),
          products.phase_axis.data(),
          products.axis_name.c_str(),
          products.axis_unit.c_str(),
          products.quantity.c_str(),
          products.units.c_str()};
}

}  // namespace

const char* centerburst_version() { return cb::version; }
const char* centerburst_last_error() { return last_error.data(); }

int32_t centerburst_is_available(int32_t backend) {
  bool is_available = false;
  guarded([&] { is_available = cb::is_available(static_cast<cb::BackendKind>(backend)); });
  return is_available ? 1 : 0;
}

centerburst_status centerburst_recipe_create(const char* config, centerburst_recipe** recipe) {
  return create(recipe, [&] { return cb::Recipe{&given(config, "the config")}; });
}

centerburst_status centerburst_recipe_set(centerburst_recipe* recipe, const char* assignment) {
  return guarded([&] {
    given(recipe, "the recipe").overrides.emplace_back(&given(assignment, "the assignment"));
  });
}

centerburst_status centerburst_recipe_add_source(centerburst_recipe* recipe, const char* name,
                                                 const centerburst_array* array) {
  return guarded([&] {
    given(recipe, "the recipe")
        .sources.insert_or_assign(&given(name, "the name"), from_c(array, "the source"));
  });
}

centerburst_status centerburst_recipe_add_callback(centerburst_recipe* recipe, const char* name,
                                                   centerburst_callback callback, void* user) {
  return guarded([&] {
    given(callback, "the callback");
    given(recipe, "the recipe").callbacks[&given(name, "the name")] =
        [=](const cb::StageView& view) {
          const centerburst_stage_view seen{to_c(view.values), view.origin.data(), view.zpd,
                                            view.flags, view.stream};
          obey(callback(&seen, user));
        };
  });
}

centerburst_status centerburst_recipe_set_moving_frames(centerburst_recipe* recipe,
                                                        const centerburst_array* frames) {
  return guarded([&] { given(recipe, "the recipe").moving_frames = from_c(frames, "the frames"); });
}

void centerburst_recipe_destroy(centerburst_recipe* recipe) { delete recipe; }

centerburst_status centerburst_plan_create(const centerburst_recipe* recipe,
                                           const centerburst_array* input,
                                           const centerburst_execution* execution,
                                           centerburst_plan** plan) {
  return centerburst_plan_create_validating(recipe, input, execution, CENTERBURST_VALIDATE_NONE,
                                            plan);
}

centerburst_status centerburst_plan_create_validating(const centerburst_recipe* recipe,
                                                      const centerburst_array* input,
                                                      const centerburst_execution* execution,
                                                      int32_t validate, centerburst_plan** plan) {
  return create(plan, [&] {
    return cb::Plan(given(recipe, "the recipe"), from_c(input, "the input").layout(),
                    from_c(execution), static_cast<cb::Validate>(validate));
  });
}

centerburst_status centerburst_plan_products(const centerburst_plan* plan,
                                             centerburst_products* products) {
  return guarded([&] { given(products, "products") = to_c(given(plan, "the plan").products()); });
}

centerburst_status centerburst_plan_sweep_layouts(const centerburst_plan* plan,
                                                  centerburst_sweep_results* layouts) {
  return guarded([&] {
    const cb::Products& products = given(plan, "the plan").products();
    given(layouts, "layouts") = {layout_to_c(products.uncertainty), layout_to_c(products.slips)};
  });
}

void centerburst_plan_destroy(centerburst_plan* plan) { delete plan; }

centerburst_status centerburst_runner_create(const centerburst_plan* plan, int32_t memory,
                                             centerburst_runner** runner) {
  return create(
      runner, [&] { return cb::Runner(given(plan, "the plan"), static_cast<cb::Memory>(memory)); });
}

centerburst_status centerburst_runner_set_progress(centerburst_runner* runner,
                                                   centerburst_progress progress, void* user) {
  return guarded([&] {
    given(runner, "the runner").options.on_progress = [=](double fraction) {
      return progress == nullptr || progress(fraction, user) == 0;
    };
  });
}

centerburst_status centerburst_runner_run(centerburst_runner* runner,
                                          const centerburst_array* input,
                                          const centerburst_results* results, void* stream) {
  const centerburst_sweep_results none{};
  return centerburst_runner_run_with_sweep_results(runner, input, results, &none, stream);
}

centerburst_status centerburst_runner_run_with_sweep_results(
    centerburst_runner* runner, const centerburst_array* input, const centerburst_results* results,
    const centerburst_sweep_results* sweep_results, void* stream) {
  return guarded([&] {
    const auto& [uncertainty, slips] = given(sweep_results, "sweep_results");
    const auto& [spectra, zpd, flags, noise, phase] = given(results, "results");
    given(runner, "the runner").options.stream = static_cast<cb::CudaStream>(stream);
    runner->run(from_c(input, "the input"),
                {from_c(&spectra, "spectra"), if_wanted(zpd, "zpd"), if_wanted(flags, "flags"),
                 if_wanted(noise, "noise"), if_wanted(phase, "phase"),
                 if_wanted(uncertainty, "uncertainty"), if_wanted(slips, "slips")},
                runner->options);
  });
}

centerburst_status centerburst_runner_validation(const centerburst_runner* runner,
                                                 centerburst_validation* validation) {
  return guarded(
      [&] { given(validation, "validation") = to_c(given(runner, "the runner").validation()); });
}

centerburst_status centerburst_runner_warnings(centerburst_runner* runner,
                                               centerburst_warnings* warnings) {
  return guarded([&] {
    std::vector<std::string> texts = given(runner, "the runner").warnings();
    given(warnings, "warnings") = runner->kept.keep(std::move(texts));
  });
}

centerburst_status centerburst_runner_checks(centerburst_runner* runner,
                                             centerburst_checks* checks) {
  return guarded([&] {
    std::vector<cb::Check> found = given(runner, "the runner").checks();
    given(checks, "checks") = runner->kept.keep(std::move(found));
  });
}

void centerburst_runner_destroy(centerburst_runner* runner) { delete runner; }

centerburst_status centerburst_live_create(const centerburst_recipe* recipe,
                                           const centerburst_array* frame,
                                           const centerburst_live_options* options,
                                           centerburst_handler handler, void* user,
                                           const centerburst_execution* execution,
                                           centerburst_live** live) {
  return centerburst_live_create_validating(recipe, frame, options, handler, user, execution,
                                            CENTERBURST_VALIDATE_NONE, live);
}

centerburst_status centerburst_live_create_validating(const centerburst_recipe* recipe,
                                                      const centerburst_array* frame,
                                                      const centerburst_live_options* options,
                                                      centerburst_handler handler, void* user,
                                                      const centerburst_execution* execution,
                                                      int32_t validate, centerburst_live** live) {
  return create(live, [&] {
    given(handler, "the handler");
    const auto deliver = [=](const cb::Delivery& done) {
      const centerburst_results results{to_c(done.spectra), to_c(done.zpd), to_c(done.flags),
                                        to_c(done.noise), to_c(done.phase)};
      present_delivery = &done;
      const std::int32_t answer = handler(done.number, &results, done.delay_seconds, user);
      present_delivery = nullptr;
      obey(answer);
    };
    const auto& [frames, sweeps, queue, overflow] = given(options, "options");
    return cb::Live(given(recipe, "the recipe"), from_c(frame, "the frame").layout(),
                    {frames, sweeps, queue, static_cast<cb::Overflow>(overflow)}, deliver,
                    from_c(execution), static_cast<cb::Validate>(validate));
  });
}

centerburst_status centerburst_live_products(const centerburst_live* live,
                                             centerburst_products* products) {
  return guarded([&] { given(products, "products") = to_c(given(live, "live").products()); });
}

centerburst_status centerburst_live_sweep_results(centerburst_sweep_results* results) {
  return guarded([&] {
    if (present_delivery == nullptr)
      cb::fail(cb::ErrorKind::input, "only a handler has a delivery to ask about.");
    given(results, "results") = {to_c(present_delivery->uncertainty),
                                 to_c(present_delivery->slips)};
  });
}

centerburst_status centerburst_live_push(centerburst_live* live, const centerburst_array* frames,
                                         int32_t* is_kept) {
  return guarded([&] {
    const bool kept = given(live, "live").push(from_c(frames, "the frames"));
    if (is_kept != nullptr) *is_kept = kept ? 1 : 0;
  });
}

centerburst_status centerburst_live_finish(centerburst_live* live) {
  return guarded([&] { given(live, "live").finish(); });
}

centerburst_status centerburst_live_get_counts(const centerburst_live* live,
                                               centerburst_live_counts* counts) {
  return guarded([&] {
    const auto [frames, delivered, dropped, blocked] = given(live, "live").counts();
    given(counts, "counts") = {frames, delivered, dropped, blocked};
  });
}

centerburst_status centerburst_live_validation(const centerburst_live* live,
                                               centerburst_validation* validation) {
  return guarded([&] { given(validation, "validation") = to_c(given(live, "live").validation()); });
}

centerburst_status centerburst_live_warnings(centerburst_live* live,
                                             centerburst_warnings* warnings) {
  return guarded([&] {
    std::vector<std::string> texts = given(live, "live").warnings();
    given(warnings, "warnings") = live->kept.keep(std::move(texts));
  });
}

centerburst_status centerburst_live_checks(centerburst_live* live, centerburst_checks* checks) {
  return guarded([&] {
    std::vector<cb::Check> found = given(live, "live").checks();
    given(checks, "checks") = live->kept.keep(std::move(found));
  });
}

void centerburst_live_destroy(centerburst_live* live) { delete live; }

centerburst_status centerburst_transform_create(int32_t rank, const int64_t* lengths,
                                                const centerburst_execution* execution,
                                                centerburst_transform** transform) {
  return create(transform, [&] {
    if (rank < 1 || rank > 3)
      cb::fail(cb::ErrorKind::config, "a transform has 1 to 3 axes, not {}.", rank);
    given(lengths, "lengths");
    return cb::Transform({lengths, lengths + rank}, from_c(execution));
  });
}

centerburst_status centerburst_transform_run(centerburst_transform* transform, int32_t is_inverse,
                                             const centerburst_array* input,
                                             const centerburst_array* output, void* stream) {
  return guarded([&] {
    (given(transform, "the transform").*
     (is_inverse != 0 ? &cb::Transform::inverse : &cb::Transform::forward))(
        from_c(input, "the input"), from_c(output, "the output"),
        static_cast<cb::CudaStream>(stream));
  });
}

void centerburst_transform_destroy(centerburst_transform* transform) { delete transform; }

centerburst_status centerburst_matched_filter_create(const centerburst_array* reference,
                                                     int64_t samples, int32_t is_circular,
                                                     const char* window,
                                                     const centerburst_execution* execution,
                                                     centerburst_matched_filter** filter) {
  return create(filter, [&] {
    cb::MatchedFilterOptions options{.circular = is_circular != 0};
    if (window != nullptr) options.window = window;
    return cb::MatchedFilter(from_c(reference, "the reference"), samples, options,
                             from_c(execution));
  });
}

centerburst_status centerburst_matched_filter_lags(const centerburst_matched_filter* filter,
                                                   int64_t* first, int64_t* count) {
  return guarded([&] {
    given(first, "first") = given(filter, "the filter").first_lag();
    given(count, "count") = filter->lags();
  });
}

centerburst_status centerburst_matched_filter_run(centerburst_matched_filter* filter,
                                                  const centerburst_array* signals,
                                                  const centerburst_array* output, void* stream) {
  return guarded([&] {
    given(filter, "the filter")
        .run(from_c(signals, "the input"), from_c(output, "the output"),
             static_cast<cb::CudaStream>(stream));
  });
}

void centerburst_matched_filter_destroy(centerburst_matched_filter* filter) { delete filter; }
