/* Plugins without a device, for the tests.
 *   KERNELS    Neg and Square of vendor_plugin.c, for the CPU unless DEVICE_TYPE is set
 *   OPTIMIZER  a graph optimizer that turns Neg into Abs
 *   ZENDNN     as AMD's: it has an op of ZenDNN's, and optimizes only if that is switched on */
#include <stdlib.h>
#include <string.h>

#ifndef DEVICE_TYPE
#define DEVICE_TYPE "CPU"
#endif
#define TF_InitKernel add_kernels
#include "vendor_plugin.c"
#undef TF_InitKernel

void TF_InitKernel(void) {
#ifdef KERNELS
  add_kernels();
#endif
#ifdef ZENDNN
  add_kernel("_ZenNeg", neg);
#endif
}

#ifdef OPTIMIZER
#include "tensorflow/c/experimental/grappler/grappler.h"

static void release(void *data, size_t length) { free(data); }

static void optimize(void *optimizer, const TF_Buffer *graph, const TF_GrapplerItem *item,
                     TF_Buffer *result, TF_Status *status) {
  char *bytes = memcpy(malloc(graph->length), graph->data, graph->length);
  *result = (TF_Buffer){bytes, graph->length, release};
#ifdef ZENDNN
  if (strcmp(getenv("TF_ENABLE_ZENDNN_OPTS") ?: "", "1")) return;
#endif
  for (size_t i = 0; i + 5 <= graph->length; i++)
    if (!memcmp(bytes + i, "\x12\x03Neg", 5)) memcpy(bytes + i + 2, "Abs", 3); /* NodeDef.op */
}

void TF_InitGraph(TP_OptimizerRegistrationParams *params, TF_Status *status) {
  params->device_type = DEVICE_TYPE;
  params->optimizer->optimize_func = optimize;
}
#endif
