#include "common.h"

int main(void) {
  TF_DeviceList *devices = TFE_ContextListDevices(new_context(), status);
  for (int i = 0; i < TF_DeviceListCount(devices); i++) puts(TF_DeviceListType(devices, i, status));
}
