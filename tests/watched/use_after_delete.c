#include "common.h"

static void tensor_whose_address_would_be_reused(void) {
  TF_Tensor *tensor = new_scalar(), *next[100];
  if (faulty) TF_DeleteTensor(tensor);
  for (int i = 0; i < 100; i++) next[i] = new_scalar();
  TF_NumDims(tensor);
  for (int i = 0; i < 100; i++) TF_DeleteTensor(next[i]);
}

static void shared_handle(void) {
  TFE_TensorHandle *handle = new_handle();
  TFE_TensorHandle *copy = TFE_TensorHandleCopySharingTensor(handle, status);
  TFE_DeleteTensorHandle(handle);
  if (faulty) TFE_DeleteTensorHandle(copy);
  TFE_TensorHandleDataType(copy);
}

static void result_fed_again(void) {
  TF_Graph *graph = TF_NewGraph();
  TF_Output x = placeholder(graph), y = negated(graph, x);
  TF_Session *session = new_session(graph);
  TF_Tensor *in = new_scalar(), *out, *again;
  TF_SessionRun(session, NULL, &x, &in, 1, &y, &out, 1, NULL, 0, NULL, status);
  check();
  if (faulty) TF_DeleteTensor(out);
  TF_SessionRun(session, NULL, &x, &out, 1, &y, &again, 1, NULL, 0, NULL, status);
  check();
}

int main(void) {
  apart(tensor_whose_address_would_be_reused);
  apart(shared_handle);
  apart(result_fed_again);
}
