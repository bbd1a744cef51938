/* Calls every function of the C header of 0.1.0, and relies on the layout of each struct. */

#include <centerburst/centerburst.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define EXPECT(condition) expect(condition, #condition, __LINE__)
#define OK(call) EXPECT((call) == CENTERBURST_OK)
/* A copy that ends where memory does, so that a library whose struct has grown crashes. */
#define FENCED(type, ...) ((type*)fenced(&(type){__VA_ARGS__}, sizeof(type)))
#define ARRAY(data, type, is_complex, rank, ...) \
  FENCED(centerburst_array, data, type, is_complex, CENTERBURST_HOST, rank, {__VA_ARGS__})

enum { sweeps = 2, pixels = 3, samples = 64, centre = 24, bins = 33, peak = 16 };

static void expect(int holds, const char* text, int line) {
  if (holds) return;
  fprintf(stderr, "line %d: %s (last error: %s)\n", line, text, centerburst_last_error());
  exit(1);
}

static void* fenced(const void* value, size_t bytes) {
  const size_t page = (size_t)sysconf(_SC_PAGESIZE);
  char* pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  EXPECT(pages != MAP_FAILED && mprotect(pages + page, page, PROT_NONE) == 0);
  return memcpy(pages + page - bytes, value, bytes);
}

static int near(double found, double expected) { return fabs(found - expected) < 1e-3; }

static int has_layout(const centerburst_array* array, int32_t type, int32_t rank, int64_t last) {
  return array->type == type && !array->is_complex && array->memory == CENTERBURST_HOST &&
         array->rank == rank && array->shape[rank - 1] == last;
}

/* A band around 2000 cm-1. */
static double burst(int sample) {
  const double t = sample - centre;
  return exp(-t * t / 16) * cos(acos(-1) * t / 2);
}

static centerburst_recipe* recipe_with(const char* stages) {
  centerburst_recipe* recipe = NULL;
  OK(centerburst_recipe_create("instrument: {opd_step_cm: 1.25e-4}", &recipe));
  OK(centerburst_recipe_set(recipe, stages));
  return recipe;
}

static int32_t scale(const centerburst_stage_view* view, void* factor) {
  EXPECT(has_layout(&view->values, CENTERBURST_FLOAT32, 3, bins) && view->stream == NULL);
  for (int axis = 0; axis < 2; ++axis) {
    const int64_t end = view->origin[axis] + view->values.shape[axis];
    EXPECT(view->origin[axis] >= 0 && end <= (axis == 0 ? sweeps : pixels));
  }
  EXPECT(view->zpd[0] == centre && (view->flags[0] & 3) == 0);
  float* values = view->values.data;
  for (int64_t i = 0; i < view->values.shape[0] * view->values.shape[1] * bins; ++i)
    values[i] *= *(float*)factor;
  return 0;
}

static int32_t answer_progress(double fraction, void* answer) {
  EXPECT(fraction >= 0 && fraction <= 1);
  return *(int32_t*)answer;
}

static void restore_a_cube(int32_t backend) {
  static int16_t cube[sweeps][pixels][samples];
  static double background[sweeps][1][samples];
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    for (int i = 0; i < samples; ++i) {
      background[sweep][0][i] = 8000 * burst(i);
      for (int pixel = 0; pixel < pixels; ++pixel)
        cube[sweep][pixel][i] = (int16_t)lround(2000 * (1 + pixel + 2 * sweep) * burst(i));
    }
  }
  const centerburst_array* input = ARRAY(cube, CENTERBURST_INT16, 0, 3, sweeps, pixels, samples);
  float factor = 4;
  centerburst_recipe* recipe = recipe_with(
      "stages=[phase_correction: {write_phase: true}, fft, "
      "ratio: {background: empty, result: transmittance}, callback: {name: scale}, "
      "average_sweeps: {write_noise: true}]");
  OK(centerburst_recipe_set(recipe, "input.sweep_axis=0"));
  OK(centerburst_recipe_set(recipe, "instrument.saturation_level=9000"));
  OK(centerburst_recipe_add_source(
      recipe, "empty", ARRAY(background, CENTERBURST_FLOAT64, 0, 3, sweeps, 1, samples)));
  OK(centerburst_recipe_add_callback(recipe, "scale", scale, &factor));

  centerburst_plan* plan = NULL;
  centerburst_products* products = FENCED(centerburst_products, .axis = NULL);
  OK(centerburst_plan_create(recipe, input, FENCED(centerburst_execution, backend, 1), &plan));
  centerburst_recipe_destroy(recipe);
  OK(centerburst_plan_products(plan, products));
  EXPECT(has_layout(&products->layouts.spectra, CENTERBURST_FLOAT32, 2, bins));
  EXPECT(has_layout(&products->layouts.zpd, CENTERBURST_INT32, 2, pixels));
  EXPECT(has_layout(&products->layouts.flags, CENTERBURST_UINT32, 1, pixels));
  EXPECT(has_layout(&products->layouts.noise, CENTERBURST_FLOAT32, 2, bins));
  EXPECT(has_layout(&products->layouts.phase, CENTERBURST_FLOAT32, 3, bins));
  EXPECT(near(products->axis[peak], 2000) && near(products->phase_axis[peak], 2000));
  EXPECT(!strcmp(products->axis_name, "wavenumber") && !strcmp(products->axis_unit, "cm-1"));
  EXPECT(!strcmp(products->quantity, "transmittance") && !strcmp(products->units, ""));

  float spectra[pixels][bins], noise[pixels][bins], phase[sweeps][pixels][bins];
  int32_t zpd[sweeps][pixels] = {{0}};
  uint32_t flags[pixels] = {99, 99, 99};
  phase[1][2][peak] = 99;
  centerburst_results* results = fenced(&products->layouts, sizeof(centerburst_results));
  results->spectra.data = spectra;
  results->zpd.data = zpd;
  results->flags.data = flags;
  results->noise.data = noise;
  results->phase.data = phase;

  centerburst_runner* runner = NULL;
  int32_t answer = 0;
  OK(centerburst_runner_create(plan, CENTERBURST_HOST, &runner));
  centerburst_plan_destroy(plan);
  OK(centerburst_runner_set_progress(runner, answer_progress, &answer));
  OK(centerburst_runner_run(runner, input, results, NULL));
  for (int pixel = 0; pixel < pixels; ++pixel) {
    EXPECT(near(spectra[pixel][peak], 2 + pixel) && near(noise[pixel][peak], 1));
    EXPECT(zpd[1][pixel] == centre && flags[pixel] == (pixel == 2 ? 4 : 0));
  }
  EXPECT(near(phase[1][2][peak], 0));

  const centerburst_array* wrong = ARRAY(cube, CENTERBURST_INT16, 0, 1, samples);
  EXPECT(centerburst_runner_run(runner, wrong, results, NULL) == CENTERBURST_ERROR_INPUT);
  answer = 1;
  EXPECT(centerburst_runner_run(runner, input, results, NULL) == CENTERBURST_CANCELLED);
  centerburst_runner_destroy(runner);
}

static void make_mistakes(void) {
  static float frames[40][8][32];
  const centerburst_array* input = ARRAY(frames, CENTERBURST_FLOAT32, 0, 3, 40, 8, 32);
  centerburst_recipe* recipe = recipe_with("stages=[no_such_stage]");
  centerburst_plan* plan = NULL;
  EXPECT(centerburst_plan_create(recipe, input, NULL, &plan) == CENTERBURST_ERROR_CONFIG);
  EXPECT(plan == NULL && strstr(centerburst_last_error(), "no_such_stage") != NULL);

  /* Only a library that has looked at these frames can know that they are blank. */
  OK(centerburst_recipe_set(recipe, "stages=[fft]"));
  OK(centerburst_recipe_set(recipe, "instrument.scan={frame_axis: 0, columns_per_frame: auto}"));
  OK(centerburst_recipe_set_moving_frames(recipe, input));
  EXPECT(centerburst_plan_create(recipe, input, NULL, &plan) == CENTERBURST_ERROR_INPUT);
  EXPECT(strstr(centerburst_last_error(), "featureless") != NULL);
  centerburst_recipe_destroy(recipe);
}

static int32_t receive(int64_t number, const centerburst_results* cube, double delay_seconds,
                       void* received) {
  EXPECT(number == (*(int64_t*)received)++ && delay_seconds >= 0 && delay_seconds < 600);
  EXPECT(has_layout(&cube->spectra, CENTERBURST_FLOAT32, 2, bins));
  EXPECT(cube->noise.rank == -1 && cube->phase.rank == -1);
  const float* spectra = cube->spectra.data;
  EXPECT(near(spectra[2 * bins + peak] / spectra[peak], 3));
  EXPECT(((int32_t*)cube->zpd.data)[0] == centre && ((uint32_t*)cube->flags.data)[0] == 0);
  return 0;
}

static void take_live_frames(void) {
  centerburst_recipe* recipe = recipe_with("stages=[phase_correction, fft]");
  float values[pixels];
  const centerburst_array* frame = ARRAY(values, CENTERBURST_FLOAT32, 0, 1, pixels);
  const centerburst_live_options* options =
      FENCED(centerburst_live_options, samples, 1, 4, CENTERBURST_DROP);
  centerburst_live* live = NULL;
  int64_t received = 0;
  OK(centerburst_live_create(recipe, frame, options, receive, &received, NULL, &live));
  for (int i = 0; i < 2 * samples + 5; ++i) {
    for (int pixel = 0; pixel < pixels; ++pixel)
      values[pixel] = (float)((1 + pixel) * burst(i % samples));
    int32_t is_kept = 0;
    OK(centerburst_live_push(live, frame, &is_kept));
    EXPECT(is_kept == 1);
  }
  OK(centerburst_live_finish(live));

  centerburst_live_counts* counts = FENCED(centerburst_live_counts, -1, -1, -1, -1);
  centerburst_products* products = FENCED(centerburst_products, .axis = NULL);
  OK(centerburst_live_get_counts(live, counts));
  OK(centerburst_live_products(live, products));
  EXPECT(counts->frames == 2 * samples + 5 && counts->delivered == 2 && received == 2);
  EXPECT(counts->dropped == 0 && counts->blocked == 0 && near(products->axis[peak], 2000));
  centerburst_live_destroy(live);
  centerburst_recipe_destroy(recipe);
}

static void transform(void) {
  float values[4][2] = {{0, 0}, {1, 0}, {0, 0}, {0, 0}};
  const centerburst_array* array = ARRAY(values, CENTERBURST_FLOAT32, 1, 1, 4);
  centerburst_transform* fourier = NULL;
  OK(centerburst_transform_create(1, array->shape, NULL, &fourier));
  OK(centerburst_transform_run(fourier, 0, array, array, NULL));
  EXPECT(near(values[1][0], 0) && near(values[1][1], -1) && near(values[2][0], -1));
  OK(centerburst_transform_run(fourier, 1, array, array, NULL));
  EXPECT(near(values[1][0], 1) && near(values[1][1], 0) && near(values[2][0], 0));
  centerburst_transform_destroy(fourier);
}

static void find_an_echo(void) {
  float pulse[3] = {1, 2, -1}, signal[8] = {0, 0, 0, 0, 0.5F, 1, -0.5F, 0}, echo[10];
  centerburst_matched_filter* filter = NULL;
  int64_t first = 0, count = 0;
  OK(centerburst_matched_filter_create(ARRAY(pulse, CENTERBURST_FLOAT32, 0, 1, 3), 8, 0, "boxcar",
                                       NULL, &filter));
  OK(centerburst_matched_filter_lags(filter, &first, &count));
  EXPECT(first == -2 && count == 10);
  OK(centerburst_matched_filter_run(filter, ARRAY(signal, CENTERBURST_FLOAT32, 0, 1, 8),
                                    ARRAY(echo, CENTERBURST_FLOAT32, 0, 1, 10), NULL));
  EXPECT(near(echo[4 - first], 0.5));
  centerburst_matched_filter_destroy(filter);
}

int main(void) {
  EXPECT(centerburst_is_available(CENTERBURST_CPU) == 1);
  restore_a_cube(CENTERBURST_CPU);
  restore_a_cube(CENTERBURST_REFERENCE);
  make_mistakes();
  take_live_frames();
  transform();
  find_an_echo();
  puts(centerburst_version());
  return 0;
}
