/* A vendor's device with all of the emulated GPU's kernels, and the fault that PLANTED_FAULT
 * describes: "OP KIND [ATTRIBUTE]". The kinds are those that users reported of real plugins. */
#include <math.h>
#include <stdio.h>

#include "emulated_gpu.c"
#include "tensorflow/c/eager/c_api.h"

static void faulty_execute(TFE_Op *op, TFE_TensorHandle **results, int *count, TF_Status *status);
static void faulty_set_attr(const TFE_Op *op, const char *name, const void *proto, size_t size,
                            TF_Status *status);
#define TFE_Execute faulty_execute
#define TFE_OpSetAttrValueProto faulty_set_attr
#include "emulated_kernels.c"
#undef TFE_Execute
#undef TFE_OpSetAttrValueProto
void TFE_OpSetAttrValueProto(const TFE_Op *, const char *, const void *, size_t, TF_Status *);

static bool is_planted(const TFE_Op *op, const char *kind, const char *attribute) {
  TF_Status *status = TF_NewStatus();
  char fault[200];
  snprintf(fault, sizeof fault, "%s %s%s%s", TFE_OpGetName(op, status), kind, *attribute ? " " : "",
           attribute);
  TF_DeleteStatus(status);
  return !strcmp(getenv("PLANTED_FAULT") ?: "", fault);
}

static void faulty_set_attr(const TFE_Op *op, const char *name, const void *proto, size_t size,
                            TF_Status *status) {
  if (is_planted(op, "has_a_fixed", name)) proto = "\030\007", size = 2; /* the integer 7 */
  if (is_planted(op, "has_only_a_bias_in", name)) proto = "\012\011\022\007BiasAdd", size = 11;
  if (!is_planted(op, "ignores", name)) TFE_OpSetAttrValueProto(op, name, proto, size, status);
}

static void spoil(const TFE_Op *op, float *values, int64_t count) {
  static float first[4096];
  static bool has_run;
  if (is_planted(op, "repeats_its_first_result", "") && count == 4096) {
    memcpy(has_run ? values : first, has_run ? first : values, sizeof first);
    has_run = true;
  }
  for (int64_t n = 0; n < count; n++) {
    if (n == 65536 && is_planted(op, "stops_at_16_bits", "")) values[n] = 12345;
    if (isnan(values[n]) && is_planted(op, "loses_nan", "")) values[n] = 0;
    if (isinf(values[n]) && is_planted(op, "saturates", "")) values[n] = copysign(3e38, values[n]);
    if (is_planted(op, "has_half_precision", "")) values[n] = (_Float16)values[n];
    if (is_planted(op, "is_off_by_a_thousandth", "")) values[n] *= 1.001f;
    if (is_planted(op, "is_too_narrow", "")) values[n] *= 0.8f;
    if (n == count - 1 && is_planted(op, "misses_the_last", "")) values[n] = 0;
    if (count == 1 && is_planted(op, "mistakes_scalars", "")) values[n] += 1;
    if (n > 1 && n % 2 && is_planted(op, "repeats_every_other", "")) values[n] = values[n - 1];
  }
}

static void faulty_execute(TFE_Op *op, TFE_TensorHandle **results, int *count, TF_Status *status) {
  if (!*count && is_planted(op, "does_nothing", "")) return;
  if (!*count && is_planted(op, "runs_twice", "")) {
    TFE_Op *again = TFE_NewOp(TFE_OpGetContext(op, status), TFE_OpGetName(op, status), status);
    for (int n = 0; n < TFE_OpGetFlatInputCount(op, status); n++)
      TFE_OpAddInput(again, TFE_OpGetFlatInput(op, n, status), status);
    TFE_Execute(again, results, count, status);
    TFE_DeleteOp(again);
  }
  TFE_Execute(op, results, count, status);
  TF_Tensor *result = *count && !TF_GetCode(status) ? TFE_TensorHandleResolve(*results, status) : 0;
  if (result && !TF_TensorElementCount(result) && is_planted(op, "refuses_empty_tensors", ""))
    TF_SetStatus(status, TF_INTERNAL, "a buffer of no size");
  if (result && TF_TensorType(result) == TF_FLOAT)
    spoil(op, TF_TensorData(result), TF_TensorElementCount(result));
  TF_DeleteTensor(result);
}
