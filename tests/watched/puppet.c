/* Does what each line of its input says, and answers with an empty line. */
#include "common.h"

static void *churn(void *unused) {
  for (int round = 0; round < 40000; round++) {
    TF_Tensor *tensor = new_scalar();
    TF_GetCode(status);
    TF_DeleteTensor(tensor);
  }
  return NULL;
}

static void *delete_soon(void *tensor) {
  usleep(100000);
  TF_DeleteTensor(tensor);
  return NULL;
}

int main(void) {
  pthread_t threads[4];
  for (char line[20]; scanf("%19s", line) == 1; puts(""), fflush(stdout)) {
    if (!strcmp(line, "keep")) new_scalar();
    if (!strcmp(line, "fail")) TF_LoadLibrary("/no/such/library.so", status);
    if (!strcmp(line, "crash")) TF_Version(), abort();
    if (!strcmp(line, "twice")) {
      TF_Buffer *buffer = TF_NewBuffer();
      TF_DeleteBuffer(buffer);
      TF_DeleteBuffer(buffer);
    }
    if (!strcmp(line, "race")) {
      TF_Tensor *tensor = TF_AllocateTensor(TF_FLOAT, NULL, 0, sizeof(float));
      pthread_create(threads, NULL, delete_soon, tensor);
      TF_NumDims(tensor);
      pthread_join(threads[0], NULL);
    }
    if (!strcmp(line, "churn")) {
      for (int i = 0; i < 4; i++) pthread_create(&threads[i], NULL, churn, NULL);
      for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
    }
    if (!strcmp(line, "overflow")) {
      TFE_Context *context = new_context();
      for (int n = 0; n < 1 << 16; n++) { /* more names than the record has room for */
        sprintf(line, "Op%d", n);
        TFE_NewOp(context, line, status);
        TF_GetCode(status);
      }
    }
  }
}
