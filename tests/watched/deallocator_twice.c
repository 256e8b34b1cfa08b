#include "common.h"

static void release(void *data, size_t length, void *argument) { free(data); }

static void release_last(void *data, size_t length, void *users) {
  if (!--*(int *)users) free(data);
}

/* Two tensors may share memory if their deallocator counts. */
static void shared(size_t size) {
  int users = 2;
  void *data = aligned_alloc(64, size);
  TF_Tensor *tensors[2];
  __auto_type deallocator = faulty ? release : release_last;
  for (int i = 0; i < 2; i++)
    tensors[i] = TF_NewTensor(TF_FLOAT, NULL, 0, data, size, deallocator, &users);
  for (int i = 0; i < 2; i++) TF_DeleteTensor(tensors[i]);
}

static void small(void) { shared(64); }
static void large(void) { shared(1 << 20); }

static void freed_by_hand_too(void) {
  for (int round = 0; round < 3; round++) {
    void *data = malloc(sizeof(float));
    TF_DeleteTensor(TF_NewTensor(TF_FLOAT, NULL, 0, data, sizeof(float), release, NULL));
    if (faulty) release(data, sizeof(float), NULL), _exit(0);
  }
}

static void release_block(void *data, size_t length, void *block) { free(block); }

static void parts_of_one_block(void) {
  char *block = aligned_alloc(64, 192), *other = faulty ? block : aligned_alloc(64, 192);
  TF_Tensor *first = TF_NewTensor(TF_FLOAT, NULL, 0, block + 64, 4, release_block, block);
  TF_Tensor *second = TF_NewTensor(TF_FLOAT, NULL, 0, other + 128, 4, release_block, other);
  TF_DeleteTensor(first);
  TF_DeleteTensor(second);
}

static void keep(void *data, size_t length, void *argument) {}

/* An argument need not be a pointer, and may be the same for every tensor. */
static void never_a_fault(void) {
  static float value;
  for (intptr_t number = -1; number < 2; number++)
    for (int round = 0; round < 2; round++)
      TF_DeleteTensor(TF_NewTensor(TF_FLOAT, NULL, 0, &value, 4, keep, (void *)number));
}

int main(void) {
  apart(never_a_fault);
  apart(parts_of_one_block);
  apart(small);
  apart(large);
  apart(freed_by_hand_too);
}
