/* The status's visitor runs inside the call, so the other thread's timing is certain. */
#include "common.h"

static void *delete_status(void *object) {
  TF_DeleteStatus(object);
  return NULL;
}

static void on_another_thread(void *object) {
  pthread_t other;
  pthread_create(&other, NULL, delete_status, object);
  pthread_join(other, NULL);
}

static void visit(const char *key, const char *value, void *object) {
  if (faulty) on_another_thread(object), _exit(0);
}

int main(void) {
  TF_SetStatus(status, TF_UNKNOWN, "with a payload");
  TF_SetPayload(status, "key", "value");
  TF_ForEachPayload(status, visit, status);
  on_another_thread(status);
}
