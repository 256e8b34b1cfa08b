#include "common.h"

static void deleted(void) {
  TF_SetConfig(TF_NewSessionOptions(), "\xff", 1, status);
  if (!faulty) TF_GetCode(status);
  TF_DeleteStatus(status);
}

static void overwritten(void) {
  TFE_Context *context = new_context();
  TFE_NewOp(context, "NoSuchOp", status);
  if (!faulty) TF_Message(status);
  TFE_NewOp(context, "Neg", status);
  check();
}

static void left_at_exit(void) {
  TF_LoadLibrary("/no/such/library.so", status);
  if (!faulty) TF_GetCode(status);
}

/* These leave the status as it is when they succeed, and the program's own is no failure. */
static void never_a_fault(void) {
  TF_Graph *graph = TF_NewGraph();
  TF_Output x = placeholder(graph);
  TF_OperationGetAttrMetadata(x.oper, "missing", status);
  TF_GraphGetTensorNumDims(graph, x, status);
  TF_GetCode(status);
  TF_GraphGetTensorNumDims(graph, x, status);
  TF_SetStatus(status, TF_UNKNOWN, "set by the program");
  TF_DeleteStatus(status);
}

int main(void) {
  apart(deleted);
  apart(overwritten);
  apart(left_at_exit);
  apart(never_a_fault);
}
