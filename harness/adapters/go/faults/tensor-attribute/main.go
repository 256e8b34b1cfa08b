// A wrapper takes a tensor attribute as a Tensor, and AddOperation accepts only a *Tensor.
package main

import (
	"fmt"
	"runtime"

	tf "github.com/wamuir/graft/tensorflow"
	"github.com/wamuir/graft/tensorflow/op"
)

func main() {
	s := op.NewScope()
	tensor, _ := tf.NewTensor(int32(1))
	op.HostConst(s, *tensor, tf.Int32)
	fmt.Printf("want no error; got %.130v\n", s.Err())
	runtime.KeepAlive(tensor)
}
