#include "common.h"

static TF_Graph *graph_with_input(void) {
  TF_Graph *graph = TF_NewGraph();
  placeholder(graph);
  return graph;
}

static TF_Function *new_function(void) {
  TF_Graph *graph = TF_NewGraph();
  TF_Output x = placeholder(graph);
  return TF_GraphToFunction(graph, "f", 0, -1, NULL, 1, &x, 1, &x, NULL, NULL, NULL, status);
}

static TF_ImportGraphDefResults *new_results(void) {
  TF_Buffer *serialized = TF_NewBuffer();
  TF_GraphToGraphDef(graph_with_input(), serialized, status);
  return TF_GraphImportGraphDefWithResults(TF_NewGraph(), serialized,
                                           TF_NewImportGraphDefOptions(), status);
}

static const char *new_partial_run(void) {
  TF_Graph *graph = TF_NewGraph();
  TF_Output x = placeholder(graph), y = negated(graph, x);
  const char *handle;
  TF_SessionPRunSetup(new_session(graph), &x, 1, &y, 1, NULL, 0, &handle, status);
  return handle;
}

static void delete_session(TF_Session *session) { TF_DeleteSession(session, status); }

#define SCENE(name, make, delete) \
  static void name(void) {        \
    __auto_type object = make;    \
    check();                      \
    delete(object);               \
    delete(NULL);                 \
    if (faulty) delete(object);   \
  }
#define SCENES(X)                                                                          \
  X(a_status, TF_NewStatus(), TF_DeleteStatus)                                             \
  X(buffer, TF_NewBufferFromString("abc", 3), TF_DeleteBuffer)                             \
  X(tensor, new_scalar(), TF_DeleteTensor)                                                 \
  X(graph, TF_NewGraph(), TF_DeleteGraph)                                                  \
  X(function, new_function(), TF_DeleteFunction)                                           \
  X(import_options, TF_NewImportGraphDefOptions(), TF_DeleteImportGraphDefOptions)         \
  X(import_results, new_results(), TF_DeleteImportGraphDefResults)                         \
  X(session_options, TF_NewSessionOptions(), TF_DeleteSessionOptions)                      \
  X(session, new_session(graph_with_input()), delete_session)                              \
  X(partial_run, new_partial_run(), TF_DeletePRunHandle)                                   \
  X(api_defs, TF_NewApiDefMap(TF_NewBuffer(), status), TF_DeleteApiDefMap)                 \
  X(context_options, TFE_NewContextOptions(), TFE_DeleteContextOptions)                    \
  X(context, new_context(), TFE_DeleteContext)                                             \
  X(devices, TFE_ContextListDevices(new_context(), status), TF_DeleteDeviceList)           \
  X(op, TFE_NewOp(new_context(), "Neg", status), TFE_DeleteOp)                             \
  X(handle, negate(new_context(), new_handle()), TFE_DeleteTensorHandle)                   \
  X(debug_info, TFE_TensorHandleTensorDebugInfo(new_handle(), status), TFE_DeleteTensorDebugInfo)
SCENES(SCENE)

static void string(void) {
  TF_TString text;
  TF_StringInit(&text);
  TF_StringCopy(&text, "longer than the twenty-two that fit inline", 42);
  TF_TString copy = text;
  TF_StringDealloc(&text);
  TF_StringDealloc(faulty ? &copy : &text);
}

int main(void) {
#define RUN(name, make, delete) apart(name);
  SCENES(RUN)
  apart(string);
}
