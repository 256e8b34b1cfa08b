#include "common.h"

int main(void) {
  TFE_TensorHandle *handle = new_handle();
  faulty ? TF_TensorType((TF_Tensor *)handle) : TFE_TensorHandleDataType(handle);
}
