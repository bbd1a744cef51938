/* Finds the wavenumber of a line, through the C interface. */

#include <centerburst/centerburst.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { samples = 2048 };

static void check(centerburst_status status) {
  if (status == CENTERBURST_OK) return;
  fprintf(stderr, "%s\n", centerburst_last_error());
  exit(status);
}

int main(void) {
  static int16_t interferogram[samples];
  for (int i = 0; i < samples; ++i) {
    const double t = i - samples / 2.0;
    interferogram[i] = (int16_t)(20000 * exp(-t * t / 9e4) * cos(acos(-1) * t * 3 / 8));
  }
  const centerburst_array input = {
      .data = interferogram, .type = CENTERBURST_INT16, .rank = 1, .shape = {samples}};

  centerburst_recipe* recipe = NULL;
  centerburst_plan* plan = NULL;
  centerburst_runner* runner = NULL;
  centerburst_products products;
  check(
      centerburst_recipe_create("instrument: {opd_step_cm: 1.25e-4}\n"
                                "stages: [dc_removal, apodization, phase_correction, fft]",
                                &recipe));
  check(centerburst_plan_create(recipe, &input, NULL, &plan));
  check(centerburst_plan_products(plan, &products));
  check(centerburst_runner_create(plan, CENTERBURST_HOST, &runner));

  const int64_t bins = products.layouts.spectra.shape[0];
  float* spectrum = calloc((size_t)bins, sizeof(float));
  centerburst_results results = products.layouts;
  results.spectra.data = spectrum;
  check(centerburst_runner_run(runner, &input, &results, NULL));

  int64_t peak = 0;
  for (int64_t bin = 0; bin < bins; ++bin) peak = spectrum[bin] > spectrum[peak] ? bin : peak;
  printf("a line at %.0f %s\n", products.axis[peak], products.axis_unit);

  free(spectrum);
  centerburst_runner_destroy(runner);
  centerburst_plan_destroy(plan);
  centerburst_recipe_destroy(recipe);
  return 0;
}
