#include "common.h"

int main(void) {
  TF_OperationDescription *description = TF_NewOperation(TF_NewGraph(), "NoOp", "nothing");
  if (faulty) TF_FinishOperation(description, status);
  TF_SetDevice(description, "CPU:0");
  if (!faulty) TF_FinishOperation(description, status);
  check();
}
