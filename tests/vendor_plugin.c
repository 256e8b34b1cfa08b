/* A vendor's device for the tests: the emulated one under another type, with two float kernels.
 * Neg is right. Square is off by SQUARE_ERROR, relative.
 * A file that sets DEVICE_TYPE and includes this one gets only the kernels. */
#ifndef DEVICE_TYPE
#define DEVICE_TYPE "XPU"
#include "emulated_gpu.c"
#endif
#include "tensorflow/c/kernels.h"

static void map(TF_OpKernelContext *context, float (*function)(float)) {
  TF_Status *status = TF_NewStatus();
  TF_Tensor *input;
  TF_GetInput(context, 0, &input, status);
  int64_t dims[8];
  for (int i = 0; i < TF_NumDims(input); i++) dims[i] = TF_Dim(input, i);
  TF_Tensor *output = TF_AllocateOutput(context, 0, TF_FLOAT, dims, TF_NumDims(input),
                                        TF_TensorByteSize(input), status);
  for (int64_t i = 0; i < TF_TensorElementCount(input); i++)
    ((float *)TF_TensorData(output))[i] = function(((float *)TF_TensorData(input))[i]);
  TF_DeleteTensor(input);
  TF_DeleteTensor(output);
  TF_DeleteStatus(status);
}

static float negated(float x) { return -x; }
static float squared(float x) { return x * x * (1 + SQUARE_ERROR); }
static void neg(void *kernel, TF_OpKernelContext *context) { map(context, negated); }
static void square(void *kernel, TF_OpKernelContext *context) { map(context, squared); }

static void add_kernel(const char *op, void (*compute)(void *, TF_OpKernelContext *)) {
  TF_Status *status = TF_NewStatus();
  TF_KernelBuilder *builder = TF_NewKernelBuilder(op, DEVICE_TYPE, NULL, compute, NULL);
  TF_KernelBuilder_TypeConstraint(builder, "T", TF_FLOAT, status);
  TF_KernelBuilder_Priority(builder, 1); /* over the library's own */
  TF_RegisterKernelBuilder(op, builder, status);
  TF_DeleteStatus(status);
}

void TF_InitKernel(void) {
  add_kernel("Neg", neg);
  add_kernel("Square", square);
}
