package main

import (
	"bytes"
	"io"
	"maps"
	"reflect"
	"strings"

	tf "github.com/wamuir/graft/tensorflow"
)

// A handle has its context's number, not the context, which graft does not keep alive either.
type handle struct {
	*tf.TensorHandle
	context int
}

func init() {
	maps.Copy(verbs, verbTable{
		"binding.tensor": func(o *objects, c *call) any { return o.add(c.Array.tensor()) },
		"binding.allocate": func(o *objects, c *call) any {
			const widest = 16
			zeros := bytes.NewReader(make([]byte, widest*max(elementCount(c.Shape), 0)))
			return o.add(serialized(tf.ReadTensor(dtypeNamed(c.Dtype), c.Shape, zeros)))
		},
		"binding.tensor_after_zeros": func(o *objects, c *call) any {
			length := c.Zeros + c.Tail.value.Len()
			vector := reflect.MakeSlice(c.Tail.value.Type(), length, length)
			reflect.Copy(vector.Slice(c.Zeros, length), c.Tail.value)
			return o.add(must(tf.NewTensor(vector.Interface())))
		},
		"binding.read_from": func(o *objects, c *call) any {
			vector := read(get[*tf.Tensor](o, c.Tensor)).(array)
			vector.value = vector.value.Slice(c.Start, vector.value.Len())
			return vector
		},
		"binding.hold": func(o *objects, c *call) any {
			vector := reflect.Zero(c.Vector.value.Type())
			for range c.Copies {
				vector = reflect.AppendSlice(vector, c.Vector.value)
			}
			return o.add(vector.Interface())
		},
		"binding.read": func(o *objects, c *call) any {
			return reflect.ValueOf(get[*tf.Tensor](o, c.Tensor).Value()).Len()
		},
		"held.tensor": func(o *objects, c *call) any { return o.add(must(tf.NewTensor(get[any](o, c.on)))) },

		"tensor.dtype":     on(func(t *tf.Tensor, _ *call) any { return nameOfDtype(t.DataType()) }),
		"tensor.shape":     on(func(t *tf.Tensor, _ *call) any { return append([]int64{}, t.Shape()...) }),
		"tensor.rank":      on(func(t *tf.Tensor, _ *call) any { return len(t.Shape()) }),
		"tensor.dim":       on(func(t *tf.Tensor, c *call) any { return dim(t.Shape(), c.Axis) }),
		"tensor.size":      on(func(t *tf.Tensor, _ *call) any { return elementCount(t.Shape()) }),
		"tensor.byte_size": on(func(t *tf.Tensor, _ *call) any { return serialized(t.WriteContentsTo(io.Discard)) }),
		"tensor.numpy":     on(func(t *tf.Tensor, _ *call) any { return read(t) }),
		"tensor.close":     letGo,

		"binding.context": func(o *objects, c *call) any {
			if c.SoftPlacement || c.Policy != "" {
				panic(unsupported("graft's contexts have no placement options"))
			}
			return o.add(must(tf.NewContext(&tf.ContextOptions{Config: c.Config, Async: c.Asynchronous})))
		},
		"context.devices": on(func(x *tf.Context, _ *call) any { return deviceTypes(must(x.ListDevices())) }),
		"context.handle": func(o *objects, c *call) any {
			return o.add(handle{must(tf.NewTensorHandle(c.Array.tensor())), c.on})
		},
		"context.wrap": func(o *objects, c *call) any {
			return o.add(handle{must(tf.NewTensorHandle(get[*tf.Tensor](o, c.Tensor))), c.on})
		},
		"context.close": letGo,

		"handle.dtype":          on(func(h handle, _ *call) any { return nameOfDtype(h.DataType()) }),
		"handle.shape":          on(func(h handle, _ *call) any { return must(h.Shape()) }),
		"handle.rank":           on(func(h handle, _ *call) any { return len(must(h.Shape())) }),
		"handle.dim":            on(func(h handle, c *call) any { return dim(must(h.Shape()), c.Axis) }),
		"handle.device":         on(func(h handle, _ *call) any { return must(h.DeviceName()) }),
		"handle.backing_device": on(func(h handle, _ *call) any { return must(h.BackingDeviceName()) }),
		"handle.numpy":          on(func(h handle, _ *call) any { return read(must(h.ToTensor())) }),
		"handle.resolve":        func(o *objects, c *call) any { return o.add(must(get[handle](o, c.on).ToTensor())) },
		"handle.copy_to": func(o *objects, c *call) any {
			h := get[handle](o, c.on)
			return o.add(handle{must(h.CopyToDevice(get[*tf.Context](o, h.context), c.Device)), h.context})
		},
		"handle.close": letGo,
	})
}

// on makes a verb of a function that needs only the object that the request is for.
func on[T any](verb func(T, *call) any) func(*objects, *call) any {
	return func(o *objects, c *call) any { return verb(get[T](o, c.on), c) }
}

// letGo leaves an object to its finalizer: only sessions can be closed.
func letGo(o *objects, c *call) any {
	(*o)[c.on] = nil
	return nil
}

// serialized is must for ReadTensor and WriteContentsTo, which say so when they lack a dtype.
func serialized[T any](value T, err error) T {
	if err != nil && strings.Contains(err.Error(), "not yet supported") {
		panic(unsupported("graft cannot read or write the bytes of this dtype"))
	}
	return must(value, err)
}

// graft gives only whole shapes, so it is Go's bounds check that refuses an axis.
func dim(shape []int64, axis int) int64 {
	if axis < 0 || axis >= len(shape) {
		panic(refusal{"index out of range"})
	}
	return shape[axis]
}

func deviceTypes(devices []tf.Device) map[string]string {
	types := map[string]string{}
	for _, device := range devices {
		types[device.Name] = device.Type
	}
	return types
}
