#include "common.h"

#define ROUNDS 10

static void keep(void *data, size_t length, void *argument) {}

/* As a collector's queue has them: never deleted, but not lost. */
typedef struct Waiting {
  void *object;
  struct Waiting *next;
} Waiting;
static Waiting *queue;

static void await_finalizer(void *object) {
  Waiting *waiting = malloc(sizeof *waiting);
  *waiting = (Waiting){object, queue};
  if (!faulty) queue = waiting;
}

static void *tensors(void *unused) {
  for (int round = 0; round < ROUNDS; round++) await_finalizer(new_scalar());
  return NULL;
}

static void strings(void) {
  for (int round = 0; round < ROUNDS; round++) {
    static TF_TString text __attribute__((aligned(64)));
    TF_Tensor *tensor = faulty ? TF_NewTensor(TF_STRING, NULL, 0, &text, sizeof text, keep, NULL)
                               : TF_AllocateTensor(TF_STRING, NULL, 0, sizeof text);
    TF_StringInit(TF_TensorData(tensor));
    TF_StringCopy(TF_TensorData(tensor), "longer than the twenty-two that fit inline", 42);
    TF_DeleteTensor(tensor); /* which frees the strings only of memory that it allocated */
  }
}

/* One that grows may move. */
static void inline_strings(void) {
  for (int round = 0; round < ROUNDS; round++) {
    static TF_TString text __attribute__((aligned(64)));
    static char letters[10000];
    TF_TString_Init(&text);
    TF_TString_Copy(&text, letters, 100);
    TF_Tensor *tensor = TF_NewTensor(TF_STRING, NULL, 0, &text, sizeof text, keep, NULL);
    TFE_DeleteTensorHandle(TFE_NewTensorHandle(tensor, status));
    TF_DeleteTensor(tensor);
    if (!faulty) TF_TString_AppendN(&text, letters, sizeof letters), TF_TString_Dealloc(&text);
  }
}

/* A session and its graph point to each other. */
static void sessions(void) {
  for (int round = 0; round < ROUNDS; round++) {
    TF_Graph *graph = TF_NewGraph();
    await_finalizer(new_session(graph));
    TF_DeleteGraph(graph);
  }
}

/* The graph is kept, and has a table of them. */
static void sessions_of_one_graph(void) {
  static TF_Graph *graph;
  graph = TF_NewGraph();
  for (int round = 0; round < ROUNDS; round++) await_finalizer(new_session(graph));
}

/* Each is made in memory that still has pointers to the one before. */
static void graphs(void) {
  for (int round = 0; round < ROUNDS; round++) {
    TF_Graph *graph = TF_NewGraph();
    placeholder(graph);
    if (!faulty) TF_DeleteGraph(graph);
  }
}

/* glibc's cache has a small block as if it were still in use. */
static void short_list_that_is_freed(void) {
  static TF_SessionOptions **list;
  list = malloc(50 * sizeof *list);
  for (int round = 0; round < ROUNDS; round++) list[10 + round] = TF_NewSessionOptions();
  if (faulty) free(list);
}

/* The array still holds them when it has been freed. */
static void list_that_is_freed(void) {
  static TF_Buffer **list;
  list = calloc(1000, sizeof *list);
  for (int round = 0; round < ROUNDS; round++) list[500 + round] = TF_NewBuffer();
  if (faulty) free(list);
}

/* Its parts point back to each, and a dangling pointer leads to those. */
static void contexts(void) {
  static char *volatile dangling[ROUNDS];
  for (int round = 0; round < ROUNDS; round++) {
    TFE_Context *context = new_context();
    dangling[round] = (char *)context + 64;
    await_finalizer(context);
  }
}

/* As a global std::vector does. They were held until the end, so this is never a fault. */
static TF_ImportGraphDefOptions **container;
static void destroy_container(void) { free(container); }

static void fill_container(void) {
  container = calloc(ROUNDS + 4, sizeof *container);
  for (int round = 0; round < ROUNDS; round++) container[4 + round] = TF_NewImportGraphDefOptions();
  atexit(destroy_container);
}

static void fill_container_and_exit(void) { fill_container(), exit(0); }

static void references(void) {
  static TFE_TensorHandle *handle;
  handle = new_handle();
  for (int round = 0; round < 10 * ROUNDS; round++) {
    TFE_TensorHandle *copy = TFE_TensorHandleCopySharingTensor(handle, status);
    if (!faulty) TFE_DeleteTensorHandle(copy);
  }
}

int main(void) {
  apart(graphs);
  apart(sessions_of_one_graph);
  apart(short_list_that_is_freed);
  apart(fill_container_and_exit);
  pthread_t other;
  pthread_create(&other, NULL, tensors, NULL);
  pthread_join(other, NULL);
  strings();
  inline_strings();
  apart(sessions);
  contexts();
  references();
  apart(list_that_is_freed);
  fill_container();
  TF_Status **until_the_end = malloc(ROUNDS * sizeof *until_the_end);
  for (int round = 0; round < ROUNDS; round++) until_the_end[round] = TF_NewStatus();
}
