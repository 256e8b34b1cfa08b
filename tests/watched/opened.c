/* Opens the library that its argument names, as ctypes and .NET do. */
#include <dlfcn.h>
#include <stdlib.h>

int main(int count, char **arguments) {
  void *library = dlopen(arguments[1], RTLD_NOW | RTLD_LOCAL);
  if (!library) return 3;
  void *(*make)(void) = dlsym(library, "TF_NewBuffer");
  void (*delete)(void *) = dlsym(library, "TF_DeleteBuffer");
  void *buffer = make();
  delete(buffer);
  if (getenv("FAULTY")) delete(buffer);
}
