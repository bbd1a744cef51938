/* The C interface. It mirrors the C++ one, whose headers and docs/embedding.md give the details.
 *
 * Every function that can fail returns a status, and leaves its text for centerburst_last_error.
 * Each handle is freed by its own destroy function, which accepts null. */

#ifndef CENTERBURST_H
#define CENTERBURST_H

#include <stdint.h>

#include "centerburst/export.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Where `restore` has such an exit code, the number is the same. */
typedef int32_t centerburst_status;
enum {
  CENTERBURST_OK = 0,
  CENTERBURST_ERROR_OTHER = 1,
  CENTERBURST_ERROR_CONFIG = 2,
  CENTERBURST_ERROR_INPUT = 3,
  CENTERBURST_ERROR_DEVICE = 5,
  CENTERBURST_ERROR_VALIDATION = 6,
  CENTERBURST_ERROR_MEMORY = 7,
  /* With run.on_warning: fail. `restore` exits with 7 for it. */
  CENTERBURST_ERROR_CHECK = 8,
  CENTERBURST_CANCELLED = 130
};

enum {
  CENTERBURST_UINT8,
  CENTERBURST_INT8,
  CENTERBURST_UINT16,
  CENTERBURST_INT16,
  CENTERBURST_UINT32,
  CENTERBURST_INT32,
  CENTERBURST_UINT64,
  CENTERBURST_INT64,
  CENTERBURST_FLOAT32,
  CENTERBURST_FLOAT64
};
enum { CENTERBURST_HOST, CENTERBURST_DEVICE };
enum { CENTERBURST_CPU, CENTERBURST_CUDA, CENTERBURST_REFERENCE };
enum { CENTERBURST_BLOCK, CENTERBURST_DROP };
enum { CENTERBURST_DELIVER_CUBES, CENTERBURST_DELIVER_SWEEPS, CENTERBURST_DELIVER_RUNNING_MEAN };
enum { CENTERBURST_UNPACKED, CENTERBURST_MONO12P, CENTERBURST_MONO12_PACKED };
enum { CENTERBURST_VALIDATE_NONE, CENTERBURST_VALIDATE_SAMPLE, CENTERBURST_VALIDATE_ALL };

/* A dense array, its last axis the fastest. A complex value is two numbers of the type. */
typedef struct centerburst_array {
  void* data;
  int32_t type;
  int32_t is_complex;
  int32_t memory;
  int32_t rank;
  int64_t shape[8];
} centerburst_array;

/* Where a pointer to this is null, the CPU computes on all cores. */
typedef struct centerburst_execution {
  int32_t backend;
  int32_t threads;
} centerburst_execution;

/* The arrays of a result. One that a plan does not give has the rank -1, and one that the caller
 * does not want has null as its data. */
typedef struct centerburst_results {
  centerburst_array spectra;
  centerburst_array zpd;
  centerburst_array flags;
  centerburst_array noise;
  centerburst_array phase;
} centerburst_results;

/* Two more of them, which only some plans with sweeps give. */
typedef struct centerburst_sweep_results {
  centerburst_array uncertainty;
  centerburst_array slips;
} centerburst_sweep_results;

/* What a plan gives. The pointers last as long as the plan. */
typedef struct centerburst_products {
  /* With null as their data. */
  centerburst_results layouts;
  /* The coordinates along the last axis of the spectra, and of the phase. */
  const double* axis;
  const double* phase_axis;
  const char* axis_name;
  const char* axis_unit;
  const char* quantity;
  const char* units;
} centerburst_products;

/* What was compared with the float64 reference. */
typedef struct centerburst_validation {
  int32_t mode;
  int64_t pixels;
  int64_t noise_pixels;
  int64_t other_pixels;
  int64_t undetermined_bins;
  double largest_error;
  double tolerance;
} centerburst_validation;

/* They last until the same handle is asked again, or destroyed. */
typedef struct centerburst_warnings {
  int32_t count;
  const char* const* texts;
} centerburst_warnings;

enum { CENTERBURST_PASSED, CENTERBURST_FAILED, CENTERBURST_SKIPPED };

/* The numbers are NaN for one that was skipped. */
typedef struct centerburst_check {
  const char* name;
  int32_t status;
  double value;
  double limit;
} centerburst_check;

/* They last as the warnings do. */
typedef struct centerburst_checks {
  int32_t count;
  const centerburst_check* entries;
} centerburst_checks;

CENTERBURST_API const char* centerburst_version(void);
/* Why this thread's last call that failed did so. It lasts until the next one fails. */
CENTERBURST_API const char* centerburst_last_error(void);
CENTERBURST_API int32_t centerburst_is_available(int32_t backend);

/* Recipes. The arrays must last until the plans are made. */

typedef struct centerburst_recipe centerburst_recipe;

typedef struct centerburst_stage_view {
  centerburst_array values;
  const int64_t* origin;
  const int32_t* zpd;
  const uint32_t* flags;
  void* stream;
} centerburst_stage_view;

/* The rest of a StageView. */
typedef struct centerburst_stage_details {
  uint32_t* writable_flags;
  const double* axis;
  const char* axis_name;
  const char* axis_unit;
} centerburst_stage_details;

/* In this and the other callbacks, a result other than 0 ends the work with CENTERBURST_CANCELLED.
 */
typedef int32_t (*centerburst_callback)(const centerburst_stage_view* view, void* user);

CENTERBURST_API centerburst_status centerburst_recipe_create(const char* config,
                                                             centerburst_recipe** recipe);
/* Takes key=value, as `restore --set` does. */
CENTERBURST_API centerburst_status centerburst_recipe_set(centerburst_recipe* recipe,
                                                          const char* assignment);
CENTERBURST_API centerburst_status centerburst_recipe_add_source(centerburst_recipe* recipe,
                                                                 const char* name,
                                                                 const centerburst_array* array);
CENTERBURST_API centerburst_status centerburst_recipe_add_callback(centerburst_recipe* recipe,
                                                                   const char* name,
                                                                   centerburst_callback callback,
                                                                   void* user);
/* Only for a callback to call, about the view that it has been given. */
CENTERBURST_API centerburst_status
centerburst_stage_get_details(centerburst_stage_details* details);
CENTERBURST_API centerburst_status
centerburst_recipe_set_moving_frames(centerburst_recipe* recipe, const centerburst_array* frames);
CENTERBURST_API void centerburst_recipe_destroy(centerburst_recipe* recipe);

/* Plans, which threads may share, and runners, which serve one each. A runner may outlive its plan.
 */

typedef struct centerburst_plan centerburst_plan;
typedef struct centerburst_runner centerburst_runner;
typedef int32_t (*centerburst_progress)(double fraction, void* user);

/* Of `input`, only the type and the shape count. */
CENTERBURST_API centerburst_status centerburst_plan_create(const centerburst_recipe* recipe,
                                                           const centerburst_array* input,
                                                           const centerburst_execution* execution,
                                                           centerburst_plan** plan);
/* A source or a run that then differs from the reference gives CENTERBURST_ERROR_VALIDATION. */
CENTERBURST_API centerburst_status centerburst_plan_create_validating(
    const centerburst_recipe* recipe, const centerburst_array* input,
    const centerburst_execution* execution, int32_t validate, centerburst_plan** plan);
CENTERBURST_API centerburst_status centerburst_plan_products(const centerburst_plan* plan,
                                                             centerburst_products* products);
/* With null as their data. */
CENTERBURST_API centerburst_status
centerburst_plan_sweep_layouts(const centerburst_plan* plan, centerburst_sweep_results* layouts);
CENTERBURST_API void centerburst_plan_destroy(centerburst_plan* plan);

CENTERBURST_API centerburst_status centerburst_runner_create(const centerburst_plan* plan,
                                                             int32_t memory,
                                                             centerburst_runner** runner);
/* For the runs that follow. Null ends the reports. */
CENTERBURST_API centerburst_status centerburst_runner_set_progress(centerburst_runner* runner,
                                                                   centerburst_progress progress,
                                                                   void* user);
/* `stream` is a cudaStream_t, for device memory. */
CENTERBURST_API centerburst_status centerburst_runner_run(centerburst_runner* runner,
                                                          const centerburst_array* input,
                                                          const centerburst_results* results,
                                                          void* stream);
CENTERBURST_API centerburst_status centerburst_runner_run_with_sweep_results(
    centerburst_runner* runner, const centerburst_array* input, const centerburst_results* results,
    const centerburst_sweep_results* sweep_results, void* stream);
/* Of the plan's sources and the last run. For device memory, the warnings wait for the GPU. */
CENTERBURST_API centerburst_status
centerburst_runner_validation(const centerburst_runner* runner, centerburst_validation* validation);
CENTERBURST_API centerburst_status centerburst_runner_warnings(centerburst_runner* runner,
                                                               centerburst_warnings* warnings);
CENTERBURST_API centerburst_status centerburst_runner_checks(centerburst_runner* runner,
                                                             centerburst_checks* checks);
CENTERBURST_API void centerburst_runner_destroy(centerburst_runner* runner);

/* Live frames. */

typedef struct centerburst_live centerburst_live;

typedef struct centerburst_live_options {
  /* 0 and 1 for a push-broom scan. */
  int64_t frames;
  int64_t sweeps;
  int32_t queue;
  int32_t overflow;
} centerburst_live_options;

/* The rest of a LiveOptions. All zeros are the defaults. */
typedef struct centerburst_live_settings {
  int32_t validate;
  int32_t deliver;
  int32_t packing;
  int32_t has_first_frame;
  int64_t first_frame;
  int64_t counter_period;
  int64_t row_pitch;
  int64_t header_rows;
} centerburst_live_settings;

/* The rest of a Delivery. A time that was not given is NaN. */
typedef struct centerburst_delivery_details {
  int64_t first_frame;
  int64_t last_frame;
  double first_time;
  double last_time;
  int64_t lost_frames;
  int64_t sweep;
  int64_t recipe;
  /* Its pointers last until the handler returns. */
  centerburst_products products;
} centerburst_delivery_details;

typedef struct centerburst_live_counts {
  int64_t frames;
  int64_t delivered;
  int64_t dropped;
  int64_t blocked;
} centerburst_live_counts;

/* The arrays are for reading, and last until it returns. */
typedef int32_t (*centerburst_handler)(int64_t number, const centerburst_results* results,
                                       double delay_seconds, void* user);

CENTERBURST_API centerburst_status centerburst_live_create(const centerburst_recipe* recipe,
                                                           const centerburst_array* frame,
                                                           const centerburst_live_options* options,
                                                           centerburst_handler handler, void* user,
                                                           const centerburst_execution* execution,
                                                           centerburst_live** live);
CENTERBURST_API centerburst_status centerburst_live_create_validating(
    const centerburst_recipe* recipe, const centerburst_array* frame,
    const centerburst_live_options* options, centerburst_handler handler, void* user,
    const centerburst_execution* execution, int32_t validate, centerburst_live** live);
CENTERBURST_API centerburst_status centerburst_live_create_with_settings(
    const centerburst_recipe* recipe, const centerburst_array* frame,
    const centerburst_live_options* options, const centerburst_live_settings* settings,
    centerburst_handler handler, void* user, const centerburst_execution* execution,
    centerburst_live** live);
/* Of the latest recipe. */
CENTERBURST_API centerburst_status centerburst_live_products(const centerburst_live* live,
                                                             centerburst_products* products);
/* These two are only for the handler to call, about its delivery. */
CENTERBURST_API centerburst_status
centerburst_live_delivery_details(centerburst_delivery_details* details);
CENTERBURST_API centerburst_status
centerburst_live_sweep_results(centerburst_sweep_results* results);
/* `is_kept` may be null. */
CENTERBURST_API centerburst_status centerburst_live_push(centerburst_live* live,
                                                         const centerburst_array* frames,
                                                         int32_t* is_kept);
/* For `count` frames. `numbers` and `times` have a value for each, or are null. */
CENTERBURST_API centerburst_status centerburst_live_push_stamped(
    centerburst_live* live, const centerburst_array* frames, int64_t count, const int64_t* numbers,
    const double* times, int32_t* is_kept);
/* The sweep or cube begins again at the frame numbered `next_frame`, or for -1 at the next one. */
CENTERBURST_API centerburst_status centerburst_live_abandon_sweep(centerburst_live* live,
                                                                  int64_t next_frame);
CENTERBURST_API centerburst_status centerburst_live_abandon_cube(centerburst_live* live,
                                                                 int64_t next_frame);
CENTERBURST_API centerburst_status centerburst_live_finish(centerburst_live* live);
/* For another thread than the one that pushes. `number` may be null. */
CENTERBURST_API centerburst_status centerburst_live_update(centerburst_live* live,
                                                           const centerburst_recipe* recipe,
                                                           int64_t* number);
CENTERBURST_API centerburst_status centerburst_live_lost_frames(const centerburst_live* live,
                                                                int64_t* count);
CENTERBURST_API centerburst_status centerburst_live_get_counts(const centerburst_live* live,
                                                               centerburst_live_counts* counts);
/* Of the cube or line that was restored last. One thread at a time may ask for the warnings. */
CENTERBURST_API centerburst_status centerburst_live_validation(const centerburst_live* live,
                                                               centerburst_validation* validation);
CENTERBURST_API centerburst_status centerburst_live_warnings(centerburst_live* live,
                                                             centerburst_warnings* warnings);
CENTERBURST_API centerburst_status centerburst_live_checks(centerburst_live* live,
                                                           centerburst_checks* checks);
CENTERBURST_API void centerburst_live_destroy(centerburst_live* live);

/* Transforms and the matched filter. Each serves one thread. */

typedef struct centerburst_transform centerburst_transform;
typedef struct centerburst_matched_filter centerburst_matched_filter;

CENTERBURST_API centerburst_status centerburst_transform_create(
    int32_t rank, const int64_t* lengths, const centerburst_execution* execution,
    centerburst_transform** transform);
CENTERBURST_API centerburst_status centerburst_transform_run(centerburst_transform* transform,
                                                             int32_t is_inverse,
                                                             const centerburst_array* input,
                                                             const centerburst_array* output,
                                                             void* stream);
CENTERBURST_API void centerburst_transform_destroy(centerburst_transform* transform);

/* `window` may be null, for none. */
CENTERBURST_API centerburst_status centerburst_matched_filter_create(
    const centerburst_array* reference, int64_t samples, int32_t is_circular, const char* window,
    const centerburst_execution* execution, centerburst_matched_filter** filter);
CENTERBURST_API centerburst_status centerburst_matched_filter_lags(
    const centerburst_matched_filter* filter, int64_t* first, int64_t* count);
CENTERBURST_API centerburst_status
centerburst_matched_filter_run(centerburst_matched_filter* filter, const centerburst_array* signals,
                               const centerburst_array* output, void* stream);
CENTERBURST_API void centerburst_matched_filter_destroy(centerburst_matched_filter* filter);

#ifdef __cplusplus
}
#endif

#endif
