#include "common.h"

static void keep(void *data, size_t length, void *argument) {}

int main(void) {
  static float values[6];
  int64_t dims[] = {2, 3}, empty[] = {2, 0};
  TF_DeleteTensor(TF_NewTensor(TF_FLOAT, dims, 2, values, sizeof values - faulty, keep, NULL));
  TF_DeleteTensor(TF_AllocateTensor(TF_FLOAT, empty, 2, 0));
  TF_AllocateTensor(TF_STRING, dims, 2, 6 * (faulty ? sizeof(char *) : sizeof(TF_TString)));
}
