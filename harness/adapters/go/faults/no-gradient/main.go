// AddGradients gives an Output with a null operation where there is no gradient. No exported
// field or method shows that, and using it is a segmentation fault.
package main

import (
	"fmt"

	tf "github.com/wamuir/graft/tensorflow"
	"github.com/wamuir/graft/tensorflow/op"
)

func main() {
	s := op.NewScope()
	x := op.Placeholder(s, tf.Float)
	gradient := op.Gradients(s, []tf.Output{op.Floor(s, x)}, []tf.Output{x})[0]
	fmt.Println("want an error or a nil operation; got", s.Err(), gradient.Op)
	fmt.Println(gradient.Op.Name())
}
