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

static void release(void *data, size_t length, void *argument) { free(data); }
static void keep(void *data, size_t length, void *argument) {}

static void memory_that_is_lent_again(void) {
  void *data = aligned_alloc(64, 64);
  TF_DeleteTensor(TF_NewTensor(TF_FLOAT, NULL, 0, data, 4, faulty ? release : keep, NULL));
  TF_DeleteTensor(TF_NewTensor(TF_FLOAT, NULL, 0, data, 4, keep, NULL));
}

static void shallow_copy_of_a_string(void) {
  TF_TString text;
  TF_StringInit(&text);
  TF_StringCopy(&text, "longer than the twenty-two that fit inline", 42);
  TF_TString copy = text;
  if (faulty) TF_StringDealloc(&text);
  TF_StringGetDataPointer(&copy);
}

int main(void) {
  apart(memory_that_is_lent_again);
  apart(shallow_copy_of_a_string);
  apart(tensor_whose_address_would_be_reused);
  apart(shared_handle);
  apart(result_fed_again);
}
