// A wrapper that returns a list does not count its single outputs, so it repeats some and drops others.
package main

import (
	"fmt"

	tf "github.com/wamuir/graft/tensorflow"
	"github.com/wamuir/graft/tensorflow/op"
)

func main() {
	s := op.NewScope()
	key, values := op.MapUnstageNoKey(s, op.Const(s, []int32{0}), []tf.DataType{tf.Float})
	fmt.Println("want outputs 0 1; got", key.Index, values[0].Index)

	batched, index, id := op.Batch(s, values, 1, 1, 1, 1)
	fmt.Println("want outputs 0 1 2; got", batched[0].Index, index.Index, id.Index)
}
