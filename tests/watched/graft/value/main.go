// Tensor.Value reads the tensor's memory after its last use of the tensor, which a collector
// may have taken by then. Without any monitor, -elements 2000000 crashes where
// TF_ENABLE_ONEDNN_OPTS=0: oneDNN's pool keeps freed tensors readable.
package main

import (
	"flag"
	"log"
	"runtime"
	"slices"

	tf "github.com/wamuir/graft/tensorflow"
)

func main() {
	keepAlive := flag.Bool("keep-alive", false, "keep the tensor until Value has returned")
	elements := flag.Int("elements", 3, "the tensor's length")
	flag.Parse()
	go func() {
		for {
			runtime.GC()
		}
	}()
	given := slices.Repeat([]string{"seven"}, *elements)
	for range 10 {
		tensor, err := tf.NewTensor(given)
		if err != nil {
			log.Fatal(err)
		}
		var read any
		if *keepAlive {
			read = tensor.Value()
			runtime.KeepAlive(tensor)
		} else {
			read = tensor.Value()
		}
		if !slices.Equal(read.([]string), given) {
			log.Fatal("read other values than were given")
		}
	}
}
