#include "common.h"

static void handle_as_tensor(void) {
  TFE_TensorHandle *handle = new_handle();
  faulty ? TF_DeleteTensor((TF_Tensor *)handle) : TFE_DeleteTensorHandle(handle);
}

static void buffer_as_memory(void) {
  TF_Buffer *buffer = TF_NewBuffer();
  faulty ? free(buffer) : TF_DeleteBuffer(buffer);
}

int main(void) {
  apart(handle_as_tensor);
  apart(buffer_as_memory);
}
