/* Each program here has one fault when FAULTY is in its environment, and is correct without. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tensorflow/c/c_api.h"
#include "tensorflow/c/eager/c_api.h"

#define faulty (getenv("FAULTY") != NULL)

static TF_Status *status;

__attribute__((constructor)) static void make_status(void) { status = TF_NewStatus(); }

static void check(void) {
  if (TF_GetCode(status) == TF_OK) return;
  fprintf(stderr, "%s\n", TF_Message(status));
  exit(3);
}

static TF_Tensor *new_scalar(void) {
  TF_Tensor *tensor = TF_AllocateTensor(TF_FLOAT, NULL, 0, sizeof(float));
  *(float *)TF_TensorData(tensor) = 1;
  return tensor;
}

static TFE_TensorHandle *new_handle(void) {
  TF_Tensor *tensor = new_scalar();
  TFE_TensorHandle *handle = TFE_NewTensorHandle(tensor, status);
  TF_DeleteTensor(tensor);
  return handle;
}

static TFE_Context *new_context(void) {
  TFE_ContextOptions *options = TFE_NewContextOptions();
  TFE_Context *context = TFE_NewContext(options, status);
  check();
  TFE_DeleteContextOptions(options);
  return context;
}

static TF_Session *new_session(TF_Graph *graph) {
  TF_SessionOptions *options = TF_NewSessionOptions();
  TF_Session *session = TF_NewSession(graph, options, status);
  check();
  TF_DeleteSessionOptions(options);
  return session;
}

static TF_Output placeholder(TF_Graph *graph) {
  TF_OperationDescription *description = TF_NewOperation(graph, "Placeholder", "x");
  TF_SetAttrType(description, "dtype", TF_FLOAT);
  TF_Output output = {TF_FinishOperation(description, status), 0};
  check();
  return output;
}

static TF_Output negated(TF_Graph *graph, TF_Output input) {
  TF_OperationDescription *description = TF_NewOperation(graph, "Neg", "y");
  TF_AddInput(description, input);
  return (TF_Output){TF_FinishOperation(description, status), 0};
}

static TFE_TensorHandle *negate(TFE_Context *context, TFE_TensorHandle *input) {
  TFE_Op *op = TFE_NewOp(context, "Neg", status);
  TFE_OpAddInput(op, input, status);
  TFE_TensorHandle *result;
  int count = 1;
  TFE_Execute(op, &result, &count, status);
  check();
  TFE_DeleteOp(op);
  return result;
}

/* In a child, so that a crash does not end what follows. */
static void apart(void (*scene)(void)) {
  if (!fork()) scene(), _exit(0);
  int ending;
  wait(&ending);
  if (ending && !faulty) exit(4);
}
