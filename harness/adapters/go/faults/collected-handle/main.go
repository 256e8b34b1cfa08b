// ToTensor does not keep its handle alive, so the finalizer may delete it while the library uses it.
// The call is too brief to crash often, so this replaces the finalizer with one that looks for it.
package main

import (
	"bytes"
	"fmt"
	"runtime"

	tf "github.com/wamuir/graft/tensorflow"
)

func main() {
	go func() {
		for {
			runtime.GC()
		}
	}()
	tensor, _ := tf.NewTensor([]int32{1, 2})
	inUse, stacks := make(chan bool), make([]byte, 1<<16)
	for round := range 100_000 {
		handle, _ := tf.NewTensorHandle(tensor)
		runtime.SetFinalizer(handle, nil)
		runtime.SetFinalizer(handle, func(*tf.TensorHandle) {
			inUse <- bytes.Contains(stacks[:runtime.Stack(stacks, true)], []byte("TFE_TensorHandleResolve"))
		})
		handle.ToTensor()
		if <-inUse {
			fmt.Println("finalized during TFE_TensorHandleResolve in round", round)
			return
		}
	}
}
