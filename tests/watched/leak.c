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

/* A session and its graph point to each other. */
static void sessions(void) {
  for (int round = 0; round < ROUNDS; round++) {
    TF_Graph *graph = TF_NewGraph();
    await_finalizer(new_session(graph));
    TF_DeleteGraph(graph);
  }
}

static void contexts(void) {
  for (int round = 0; round < ROUNDS; round++) await_finalizer(new_context());
}

static void references(void) {
  static TFE_TensorHandle *handle;
  handle = new_handle();
  for (int round = 0; round < 10 * ROUNDS; round++) {
    TFE_TensorHandle *copy = TFE_TensorHandleCopySharingTensor(handle, status);
    if (!faulty) TFE_DeleteTensorHandle(copy);
  }
}

int main(void) {
  pthread_t other;
  pthread_create(&other, NULL, tensors, NULL);
  pthread_join(other, NULL);
  strings();
  apart(sessions);
  contexts();
  references();
}
