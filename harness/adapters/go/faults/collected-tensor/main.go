// Value reads a tensor's memory after its last use of the tensor, whose finalizer may free it first.
// Run it with TF_ENABLE_ONEDNN_OPTS=0: oneDNN's pool keeps freed tensors readable.
package main

import (
	"fmt"
	"runtime"
	"slices"

	tf "github.com/wamuir/graft/tensorflow"
)

func main() {
	go func() {
		for {
			runtime.GC()
		}
	}()
	given := slices.Repeat([]string{"seven"}, 2_000_000)
	for range 10 {
		tensor, _ := tf.NewTensor(given)
		fmt.Println("want true; got", slices.Equal(tensor.Value().([]string), given))
	}
}
