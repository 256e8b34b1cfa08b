// Ends with a thousand objects that were never deleted. With -lose nothing would delete them;
// without, they are waiting for their finalizers.
package main

// #include "tensorflow/c/c_api.h"
import "C"

import (
	"flag"
	"runtime"
	"runtime/debug"
)

type status struct{ c *C.TF_Status }

func main() {
	lose := flag.Bool("lose", false, "set no finalizers")
	flag.Parse()
	debug.SetGCPercent(-1)
	for range 1000 {
		if made := C.TF_NewStatus(); !*lose {
			runtime.SetFinalizer(&status{made}, func(s *status) { C.TF_DeleteStatus(s.c) })
		}
	}
}
