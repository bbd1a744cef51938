#include "bindings/c/conversions.hpp"

namespace cb = centerburst;
using namespace centerburst::c;

// NOLINTBEGIN(readability-identifier-naming): C's names
struct centerburst_plan : cb::Plan {};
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
              CENTERBURST_SKIPPED == static_cast<int>(cb::Check::Status::skipped));

/// What the callback on this thread is being given, if one runs.
thread_local const cb::StageView* present_view = nullptr;

std::optional<cb::Array> if_wanted(const centerburst_array& array, const char* name) {
  return array.data != nullptr ? std::optional(from_c(&array, name)) : std::nullopt;
}

}  // namespace

const char* centerburst_version() { return cb::version; }
const char* centerburst_last_error() { return last_error(); }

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
          present_view = &view;
          const std::int32_t answer = callback(&seen, user);
          present_view = nullptr;
          obey(answer);
        };
  });
}

centerburst_status centerburst_stage_get_details(centerburst_stage_details* details) {
  return guarded([&] {
    if (present_view == nullptr)
      cb::fail(cb::ErrorKind::input, "only a callback has a view to ask about.");
    // The names are views of whole strings, and so end in a null.
    given(details, "details") = {present_view->writable_flags, present_view->axis.data(),
                                 present_view->axis_name.data(), present_view->axis_unit.data()};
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
