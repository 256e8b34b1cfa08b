/* Usage: monitor_calls WORKLOAD CALLS. Prints nanoseconds a call, and then its resident KiB after
 * each tenth of the calls. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "tensorflow/c/eager/c_api.h"

static TF_Status *status;
static TF_Tensor *tensor;

/* Each returns how many calls it made. */
static int use(void) { return TF_NumDims(tensor) + 1; }

static int make_and_delete(void) {
  TF_DeleteStatus(TF_NewStatus());
  return 2;
}

static int mixed(void) {
  TF_Tensor *scalar = TF_AllocateTensor(TF_FLOAT, NULL, 0, sizeof(float));
  *(float *)TF_TensorData(scalar) = 1;
  TFE_TensorHandle *handle = TFE_NewTensorHandle(scalar, status);
  TF_GetCode(status);
  TFE_TensorHandleNumDims(handle, status);
  TF_GetCode(status);
  TFE_DeleteTensorHandle(handle);
  TF_DeleteTensor(scalar);
  return 8;
}

static long resident_kib(void) {
  long pages = 0;
  FILE *file = fopen("/proc/self/statm", "r");
  if (fscanf(file, "%*d %ld", &pages) != 1) exit(1);
  fclose(file);
  return pages * sysconf(_SC_PAGESIZE) / 1024;
}

/* As deep as the monitor looks, which is its slowest. */
static int from_depth(int depth, int (*workload)(void)) {
  volatile int calls = depth ? from_depth(depth - 1, workload) : workload();
  return calls;
}

int main(int count, char **arguments) {
  const char *name = arguments[1];
  int (*workload)(void) =
      !strcmp(name, "use") ? use : !strcmp(name, "mixed") ? mixed : make_and_delete;
  status = TF_NewStatus();
  tensor = TF_AllocateTensor(TF_FLOAT, NULL, 0, sizeof(float));
  long wanted = atol(arguments[2]), calls = 0, resident[10];
  struct timespec start, stop;
  clock_gettime(CLOCK_MONOTONIC, &start);
  for (int tenth = 0; tenth < 10; tenth++) {
    while (calls < wanted / 10 * (tenth + 1)) calls += from_depth(10, workload);
    resident[tenth] = resident_kib();
  }
  clock_gettime(CLOCK_MONOTONIC, &stop);
  printf("%f", ((stop.tv_sec - start.tv_sec) * 1e9 + stop.tv_nsec - start.tv_nsec) / calls);
  for (int tenth = 0; tenth < 10; tenth++) printf(" %ld", resident[tenth]);
}
