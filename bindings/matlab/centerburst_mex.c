/* The gateway behind the functions in +centerburst, which check and complete its arguments:
 *
 *   [info, spectra, axis, zpd, flags, noise, phase] =
 *       centerburst_mex('restore', backend, samples, config, overrides, sources, validate)
 *   [y, first_lag] =
 *       centerburst_mex('matched_filter', backend, signals, reference, is_circular, window)
 *
 * A column-major array is a row-major one with its axes reversed, and complex values are
 * interleaved on both sides, so nothing is copied. */

#include <string.h>

#include "centerburst/centerburst.h"
#include "mex.h"

#if !MX_HAS_INTERLEAVED_COMPLEX
#error "Build with -R2018a, as centerburst_build does."
#endif

/* In the order of the library's types. */
static const mxClassID classes[] = {mxUINT8_CLASS,  mxINT8_CLASS,  mxUINT16_CLASS, mxINT16_CLASS,
                                    mxUINT32_CLASS, mxINT32_CLASS, mxUINT64_CLASS, mxINT64_CLASS,
                                    mxSINGLE_CLASS, mxDOUBLE_CLASS};

static const char* const validation_modes[] = {"none", "sample", "all"};

/* An error leaves the gateway at once, from wherever it is raised, so these wait here. */
static centerburst_recipe* recipe;
static centerburst_plan* plan;
static centerburst_runner* runner;
static centerburst_matched_filter* filter;

static void release(void) {
  centerburst_recipe_destroy(recipe);
  centerburst_plan_destroy(plan);
  centerburst_runner_destroy(runner);
  centerburst_matched_filter_destroy(filter);
  recipe = NULL;
  plan = NULL;
  runner = NULL;
  filter = NULL;
}

static void require(int condition, const char* identifier, const char* message) {
  if (condition) return;
  release();
  mexErrMsgIdAndTxt(identifier, "%s", message);
}

static void check(centerburst_status status) {
  require(status == CENTERBURST_OK,
          status == CENTERBURST_ERROR_CONFIG       ? "centerburst:config"
          : status == CENTERBURST_ERROR_INPUT      ? "centerburst:input"
          : status == CENTERBURST_ERROR_DEVICE     ? "centerburst:device"
          : status == CENTERBURST_ERROR_VALIDATION ? "centerburst:validation"
          : status == CENTERBURST_ERROR_CHECK      ? "centerburst:check"
                                                   : "centerburst:failed",
          centerburst_last_error());
}

static const char* text(const mxArray* value) {
  require(value != NULL && mxIsChar(value), "centerburst:config", "expected text.");
  return mxArrayToString(value);
}

static centerburst_array view(const mxArray* value) {
  centerburst_array array = {0};
  require(value != NULL && (mxIsNumeric(value) || mxIsLogical(value)) && !mxIsSparse(value) &&
              mxGetNumberOfDimensions(value) <= 8,
          "centerburst:input", "an array must be numeric and full, with at most 8 dimensions.");
  while (!mxIsLogical(value) && array.type < CENTERBURST_FLOAT64 &&
         classes[array.type] != mxGetClassID(value))
    ++array.type;
  array.data = mxGetData(value);
  array.is_complex = mxIsComplex(value);
  array.rank = (int32_t)mxGetNumberOfDimensions(value);
  for (int32_t axis = 0; axis < array.rank; ++axis)
    array.shape[axis] = (int64_t)mxGetDimensions(value)[array.rank - 1 - axis];
  return array;
}

/* A row or a column has one axis, which lets it serve all pixels. */
static centerburst_array view_as_source(const mxArray* value) {
  centerburst_array array = view(value);
  if (array.rank == 2 && (array.shape[0] == 1 || array.shape[1] == 1)) {
    array.shape[0] *= array.shape[1];
    array.rank = 1;
  }
  return array;
}

/* Makes an array of that layout, and points the layout at it. */
static mxArray* allocate(centerburst_array* layout) {
  mwSize dimensions[8] = {1, 1};
  const mwSize rank = layout->rank < 2 ? 2 : (mwSize)layout->rank;
  size_t count = 1;
  if (layout->rank < 0) return mxCreateDoubleMatrix(0, 0, mxREAL);
  for (int32_t axis = 0; axis < layout->rank; ++axis) {
    dimensions[axis] = (mwSize)layout->shape[layout->rank - 1 - axis];
    count *= (size_t)dimensions[axis];
  }
  mxArray* value = NULL;
  if (layout->is_complex) {
    /* Octave 7 would give an interleaved array half the memory that it needs. */
    value = mxCreateNumericMatrix(0, 0, mxSINGLE_CLASS, mxCOMPLEX);
    mxSetComplexSingles(value, mxMalloc((count + 1) * sizeof(mxComplexSingle)));
    mxSetDimensions(value, dimensions, rank);
  } else {
    value = mxCreateUninitNumericArray(rank, dimensions, classes[layout->type], mxREAL);
  }
  layout->data = mxGetData(value);
  return value;
}

static mxArray* describe_checks(void) {
  const char* statuses[] = {"passed", "failed", "skipped"};
  const char* keys[] = {"name", "status", "value", "limit"};
  centerburst_checks checks;
  check(centerburst_runner_checks(runner, &checks));
  mxArray* list = mxCreateStructMatrix((mwSize)checks.count, 1, 4, keys);
  for (int32_t i = 0; i < checks.count; ++i) {
    const centerburst_check* entry = &checks.entries[i];
    mxSetFieldByNumber(list, (mwIndex)i, 0, mxCreateString(entry->name));
    mxSetFieldByNumber(list, (mwIndex)i, 1, mxCreateString(statuses[entry->status]));
    mxSetFieldByNumber(list, (mwIndex)i, 2, mxCreateDoubleScalar(entry->value));
    mxSetFieldByNumber(list, (mwIndex)i, 3, mxCreateDoubleScalar(entry->limit));
  }
  return list;
}

/* The warnings, the validation and the checks of the run. */
static mxArray* describe_run(void) {
  centerburst_warnings warnings;
  centerburst_validation checked;
  check(centerburst_runner_warnings(runner, &warnings));
  check(centerburst_runner_validation(runner, &checked));
  mxArray* texts = mxCreateCellMatrix((mwSize)warnings.count, 1);
  for (int32_t i = 0; i < warnings.count; ++i)
    mxSetCell(texts, (mwIndex)i, mxCreateString(warnings.texts[i]));

  const char* keys[] = {"result",        "mode",         "pixels",
                        "noise_pixels",  "other_pixels", "undetermined_bins",
                        "largest_error", "tolerance"};
  const double numbers[] = {(double)checked.pixels,
                            (double)checked.noise_pixels,
                            (double)checked.other_pixels,
                            (double)checked.undetermined_bins,
                            checked.pixels > 0 ? checked.largest_error : mxGetNaN(),
                            checked.tolerance};
  mxArray* validation = mxCreateStructMatrix(1, 1, 8, keys);
  mxSetFieldByNumber(validation, 0, 0, mxCreateString(checked.pixels > 0 ? "passed" : "skipped"));
  mxSetFieldByNumber(validation, 0, 1, mxCreateString(validation_modes[checked.mode]));
  for (int i = 0; i < 6; ++i)
    mxSetFieldByNumber(validation, 0, 2 + i, mxCreateDoubleScalar(numbers[i]));

  const char* fields[] = {"warnings", "validation", "checks", "uncertainty", "slips"};
  mxArray* info = mxCreateStructMatrix(1, 1, 5, fields);
  mxSetFieldByNumber(info, 0, 0, texts);
  mxSetFieldByNumber(info, 0, 1, validation);
  mxSetFieldByNumber(info, 0, 2, describe_checks());
  return info;
}

static void restore(int wanted, mxArray* out[], const mxArray* in[],
                    const centerburst_execution* execution) {
  const centerburst_array samples = view(in[0]);
  require(mxIsCell(in[2]) && mxIsStruct(in[3]) && mxGetNumberOfElements(in[3]) == 1,
          "centerburst:config",
          "Set must be a cell array of text, and Sources a structure of arrays.");
  check(centerburst_recipe_create(text(in[1]), &recipe));
  for (size_t i = 0; i < mxGetNumberOfElements(in[2]); ++i)
    check(centerburst_recipe_set(recipe, text(mxGetCell(in[2], (mwIndex)i))));
  for (int field = 0; field < mxGetNumberOfFields(in[3]); ++field) {
    const centerburst_array source = view_as_source(mxGetFieldByNumber(in[3], 0, field));
    check(centerburst_recipe_add_source(recipe, mxGetFieldNameByNumber(in[3], field), &source));
  }
  check(centerburst_recipe_set_moving_frames(recipe, &samples));
  int32_t validate = CENTERBURST_VALIDATE_ALL;
  while (validate > 0 && strcmp(text(in[4]), validation_modes[validate]) != 0) --validate;
  check(centerburst_plan_create_validating(recipe, &samples, execution, validate, &plan));
  check(centerburst_runner_create(plan, CENTERBURST_HOST, &runner));

  centerburst_products products;
  check(centerburst_plan_products(plan, &products));
  centerburst_results* results = &products.layouts;
  centerburst_array axis = {.type = CENTERBURST_FLOAT64, .rank = 1};
  axis.shape[0] = results->spectra.shape[results->spectra.rank - 1];
  centerburst_array* const arrays[] = {&results->spectra, &axis,           &results->zpd,
                                       &results->flags,   &results->noise, &results->phase};
  for (int i = 0; i + 1 < wanted && i < 6; ++i) out[i + 1] = allocate(arrays[i]);
  for (int64_t bin = 0; wanted > 2 && bin < axis.shape[0]; ++bin)
    ((double*)axis.data)[bin] = products.axis[bin];
  centerburst_sweep_results more;
  check(centerburst_plan_sweep_layouts(plan, &more));
  mxArray* uncertainty = allocate(&more.uncertainty);
  mxArray* slips = allocate(&more.slips);
  check(centerburst_runner_run_with_sweep_results(runner, &samples, results, &more, NULL));
  out[0] = describe_run();
  mxSetField(out[0], 0, "uncertainty", uncertainty);
  mxSetField(out[0], 0, "slips", slips);
}

static void match(int wanted, mxArray* out[], const mxArray* in[],
                  const centerburst_execution* execution) {
  const centerburst_array signals = view(in[0]);
  const centerburst_array reference = view_as_source(in[1]);
  check(centerburst_matched_filter_create(&reference, signals.shape[signals.rank - 1],
                                          mxIsLogicalScalarTrue(in[2]), text(in[3]), execution,
                                          &filter));
  centerburst_array result = signals;
  int64_t first_lag = 0;
  check(centerburst_matched_filter_lags(filter, &first_lag, &result.shape[result.rank - 1]));
  result.is_complex |= reference.is_complex;
  out[0] = allocate(&result);
  if (wanted > 1) out[1] = mxCreateDoubleScalar((double)first_lag);
  check(centerburst_matched_filter_run(filter, &signals, &result, NULL));
}

void mexFunction(int nlhs, mxArray* plhs[], int nrhs, const mxArray* prhs[]) {
  release();
  const int is_restore = nrhs > 0 && strcmp(text(prhs[0]), "restore") == 0;
  require(is_restore ? nrhs == 7 && nlhs >= 2 : nrhs == 6, "centerburst:config",
          "call centerburst.restore or centerburst.matched_filter.");
  const char* backend = text(prhs[1]);
  const centerburst_execution execution = {strcmp(backend, "cuda") == 0 ? CENTERBURST_CUDA
                                           : strcmp(backend, "reference") == 0
                                               ? CENTERBURST_REFERENCE
                                               : CENTERBURST_CPU,
                                           0};
  (is_restore ? restore : match)(nlhs, plhs, prhs + 2, &execution);
  release();
}
