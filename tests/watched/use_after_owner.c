#include "common.h"

static void op_after_context(void) {
  TFE_Context *context = new_context();
  TFE_Op *op = TFE_NewOp(context, "Neg", status);
  if (faulty) TFE_DeleteContext(context);
  TFE_OpSetAttrType(op, "T", TF_FLOAT);
}

/* A handle that no context made, and a resolved tensor, may outlive the context. */
static void handle_after_context(void) {
  TFE_Context *context = new_context();
  TFE_TensorHandle *input = new_handle(), *result = negate(context, input);
  TF_Tensor *resolved = TFE_TensorHandleResolve(result, status);
  TFE_DeleteContext(context);
  TF_NumDims(resolved);
  TFE_TensorHandleDataType(faulty ? result : input);
  TFE_DeleteTensorHandle(result);
}

/* A session keeps its graph's operations. */
static void operation_after_graph(void) {
  TF_Graph *graph = TF_NewGraph();
  TF_Output x = placeholder(graph);
  TF_Session *session = new_session(graph);
  TF_DeleteGraph(graph);
  if (faulty) TF_DeleteSession(session, status);
  TF_OperationOutputType(x);
}

/* Each graph's operations are likely to be where the last one's were. */
static void imported_operation_after_graph(void) {
  TF_Graph *graph = TF_NewGraph();
  TF_Buffer *serialized = TF_NewBuffer();
  TF_ImportGraphDefOptions *options = TF_NewImportGraphDefOptions();
  TF_ImportGraphDefOptionsAddReturnOutput(options, "x", 0);
  TF_Output x = placeholder(graph);
  TF_GraphToGraphDef(graph, serialized, status);
  for (int round = 0; round < 20; round++) {
    TF_DeleteGraph(graph);
    graph = TF_NewGraph();
    TF_GraphImportGraphDefWithReturnOutputs(graph, serialized, options, &x, 1, status);
    check();
    TF_OperationName(x.oper);
  }
  if (faulty) TF_DeleteGraph(graph);
  TF_OperationNumOutputs(x.oper);
}

int main(void) {
  apart(op_after_context);
  apart(handle_after_context);
  apart(operation_after_graph);
  apart(imported_operation_after_graph);
}
