#include <cmath>

#include "bindings/c/conversions.hpp"

namespace cb = centerburst;
using namespace centerburst::c;

// NOLINTNEXTLINE(readability-identifier-naming): C's name
struct centerburst_live : cb::Live {
  KeptFindings kept = {};
  /// Kept, so that a push allocates nothing.
  std::vector<cb::FrameStamp> stamps = {};
};

namespace {

static_assert(CENTERBURST_DROP == static_cast<int>(cb::Overflow::drop) &&
              CENTERBURST_MONO12_PACKED == static_cast<int>(cb::Packing::mono12_packed) &&
              CENTERBURST_DELIVER_RUNNING_MEAN == static_cast<int>(cb::Deliver::running_mean));

/// What the handler on this thread is being given, if one runs.
thread_local const cb::Delivery* present_delivery = nullptr;

const cb::Delivery& delivery_of_handler() {
  if (present_delivery == nullptr)
    cb::fail(cb::ErrorKind::input, "only a handler has a delivery to ask about.");
  return *present_delivery;
}

cb::LiveOptions options_from_c(const centerburst_live_options& options,
                               const centerburst_live_settings& more) {
  return {.frames = options.frames,
          .sweeps = options.sweeps,
          .queue = options.queue,
          .overflow = static_cast<cb::Overflow>(options.overflow),
          .deliver = static_cast<cb::Deliver>(more.deliver),
          .packing = static_cast<cb::Packing>(more.packing),
          .row_pitch = more.row_pitch,
          .header_rows = more.header_rows,
          .first_frame = more.has_first_frame != 0 ? std::optional(more.first_frame) : std::nullopt,
          .counter_period = more.counter_period};
}

}  // namespace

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
  centerburst_live_settings settings{};
  settings.validate = validate;
  return centerburst_live_create_with_settings(recipe, frame, options, &settings, handler, user,
                                               execution, live);
}

centerburst_status centerburst_live_create_with_settings(const centerburst_recipe* recipe,
                                                         const centerburst_array* frame,
                                                         const centerburst_live_options* options,
                                                         const centerburst_live_settings* settings,
                                                         centerburst_handler handler, void* user,
                                                         const centerburst_execution* execution,
                                                         centerburst_live** live) {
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
    const cb::LiveOptions all =
        options_from_c(given(options, "options"), given(settings, "settings"));
    return cb::Live(given(recipe, "the recipe"), from_c(frame, "the frame").layout(), all, deliver,
                    from_c(execution), static_cast<cb::Validate>(settings->validate));
  });
}

centerburst_status centerburst_live_products(const centerburst_live* live,
                                             centerburst_products* products) {
  return guarded([&] { given(products, "products") = to_c(given(live, "live").products()); });
}

centerburst_status centerburst_live_sweep_results(centerburst_sweep_results* results) {
  return guarded([&] {
    const cb::Delivery& done = delivery_of_handler();
    given(results, "results") = {to_c(done.uncertainty), to_c(done.slips)};
  });
}

centerburst_status centerburst_live_delivery_details(centerburst_delivery_details* details) {
  return guarded([&] {
    const cb::Delivery& done = delivery_of_handler();
    given(details, "details") = {done.first_frame.number.value_or(0),
                                 done.last_frame.number.value_or(0),
                                 done.first_frame.time.value_or(NAN),
                                 done.last_frame.time.value_or(NAN),
                                 done.lost_frames,
                                 done.sweep,
                                 done.recipe,
                                 to_c(*done.products)};
  });
}

centerburst_status centerburst_live_push(centerburst_live* live, const centerburst_array* frames,
                                         int32_t* is_kept) {
  return centerburst_live_push_stamped(live, frames, 0, nullptr, nullptr, is_kept);
}

centerburst_status centerburst_live_push_stamped(centerburst_live* live,
                                                 const centerburst_array* frames, int64_t count,
                                                 const int64_t* numbers, const double* times,
                                                 int32_t* is_kept) {
  return guarded([&] {
    std::vector<cb::FrameStamp>& stamps = given(live, "live").stamps;
    const cb::ConstArray stack = from_c(frames, "the frames");
    if (count < 0)
      cb::fail(cb::ErrorKind::input, "count is {}, and must be that of the frames.", count);
    stamps.assign(count, {});
    for (std::int64_t i = 0; i < count; ++i) {
      if (numbers != nullptr) stamps[i].number = numbers[i];
      if (times != nullptr) stamps[i].time = times[i];
    }
    const bool kept = live->push(stack, stamps);
    if (is_kept != nullptr) *is_kept = kept ? 1 : 0;
  });
}

centerburst_status centerburst_live_abandon_sweep(centerburst_live* live) {
  return guarded([&] { given(live, "live").abandon_sweep(); });
}

centerburst_status centerburst_live_abandon_cube(centerburst_live* live) {
  return guarded([&] { given(live, "live").abandon_cube(); });
}

centerburst_status centerburst_live_update(centerburst_live* live, const centerburst_recipe* recipe,
                                           int64_t* number) {
  return guarded([&] {
    const std::int64_t own = given(live, "live").update(given(recipe, "the recipe"));
    if (number != nullptr) *number = own;
  });
}

centerburst_status centerburst_live_finish(centerburst_live* live) {
  return guarded([&] { given(live, "live").finish(); });
}

centerburst_status centerburst_live_get_counts(const centerburst_live* live,
                                               centerburst_live_counts* counts) {
  return guarded([&] {
    const cb::LiveCounts own = given(live, "live").counts();
    given(counts, "counts") = {own.frames, own.delivered, own.dropped, own.blocked};
  });
}

centerburst_status centerburst_live_lost_frames(const centerburst_live* live, int64_t* count) {
  return guarded([&] { given(count, "count") = given(live, "live").counts().lost_frames; });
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
