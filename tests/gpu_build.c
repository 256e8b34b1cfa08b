/* Linked to the real library, this stands in for a CUDA build on a machine with a GPU.
 * As that does, it finds a GPU only if it can open cuSOLVER, and compiles Exp at its first use.
 * It leaves one whole and one half-written kernel in the cache, and aborts if it meets the latter.
 * With IS_SECOND_RUN set, a worker that has a cache must find its kernel there. */
#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

#include "emulated_gpu.c"
#define TF_InitKernel no_kernels
#include "vendor_plugin.c"
#include "tensorflow/c/c_api_experimental.h"

static void compile(TF_OpKernelContext *context) {
  const char *flags = getenv("XLA_FLAGS") ?: "", *cache = getenv("TF_JIT_CACHE_DIR") ?: "";
  char whole[4096], half[4096];
  snprintf(whole, sizeof whole, "%s/1", cache);
  snprintf(half, sizeof half, "%s/2", cache);
  if (*cache && !access(half, F_OK)) abort();
  if (*cache && !access(whole, F_OK)) return;
  if (!strstr(flags, "cuda_nvcc") || (*cache && getenv("IS_SECOND_RUN"))) {
    fputs("error: libdevice not found at ./libdevice.10.bc\n", stderr);
    TF_Status *status = TF_NewStatus();
    TF_SetStatus(status, TF_UNKNOWN, "JIT compilation failed.");
    TF_OpKernelContext_Failure(context, status);
    TF_DeleteStatus(status);
    return;
  }
  fputs("Failed to compile generated PTX with ptxas. Falling back to compilation by driver.\n", stderr);
  for (int i = 0; *cache && i < 2; i++) {
    FILE *file = fopen(i ? half : whole, "w");
    fputs(i ? "\x0a\x04ha" : "\x0a\x04text", file);
    fclose(file);
  }
}

static void compiled_neg(void *kernel, TF_OpKernelContext *context) {
  compile(context);
  neg(kernel, context);
}

__attribute__((constructor)) static void start(void) {
  add_kernel("MatMul", neg); /* which is what makes a GPU build */
  add_kernel("Exp", compiled_neg);
  add_kernel("Neg", compiled_neg);
  if (!strcmp(getenv("CUDA_VISIBLE_DEVICES") ?: "", "-1")) return;
  if (!dlopen("libcusolver.so.0", RTLD_NOW)) {
    fprintf(stderr, "Could not load dynamic library 'libcusolver.so.0'; dlerror: %s\n", dlerror());
    return;
  }
  TF_Status *status = TF_NewStatus();
  TF_LoadPluggableDeviceLibrary(ITSELF, status);
  TF_DeleteStatus(status);
}
