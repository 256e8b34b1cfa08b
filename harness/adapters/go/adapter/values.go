package main

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"reflect"
	"slices"

	tf "github.com/wamuir/graft/tensorflow"
)

var dtypes = map[string]tf.DataType{
	"int8": tf.Int8, "int16": tf.Int16, "int32": tf.Int32, "int64": tf.Int64,
	"uint8": tf.Uint8, "uint16": tf.Uint16, "uint32": tf.Uint32, "uint64": tf.Uint64,
	"float16": tf.Half, "bfloat16": tf.Bfloat16, "float32": tf.Float, "float64": tf.Double,
	"complex64": tf.Complex64, "complex128": tf.Complex128, "bool": tf.Bool, "string": tf.String,
	"qint8": tf.Qint8, "qint16": tf.Qint16, "qint32": tf.Qint32, "quint8": tf.Quint8, "quint16": tf.Quint16,
	"float8_e5m2": tf.Float8e5m2, "float8_e4m3fn": tf.Float8e4m3fn,
	"resource": 20, "variant": 21, // graft has no constants for these
}

var goDtypes = []string{
	"int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64",
	"float32", "float64", "complex64", "complex128", "bool", "string",
}

func dtypeNamed(name string) tf.DataType {
	dtype, known := dtypes[name]
	if !known {
		panic(unsupported("graft has no dtype " + name))
	}
	return dtype
}

func nameOfDtype(dtype tf.DataType) string {
	for name, candidate := range dtypes {
		if candidate == dtype {
			return name
		}
	}
	panic(unsupported("graft has no name for this dtype"))
}

// each never returns nil, which JSON would spell as null.
func each[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func elementCount(shape []int64) int {
	count := 1
	for _, size := range shape {
		count *= int(size)
	}
	return count
}

// An array's value is a scalar or nested slices, as NewTensor takes and Value gives.
type array struct {
	dtype string
	shape []int64
	value reflect.Value
}

type wireArray struct {
	Dtype   string   `json:"dtype"`
	Shape   []int64  `json:"shape"`
	Data    []byte   `json:"data,omitempty"`
	Strings [][]byte `json:"strings,omitempty"`
}

func (a *array) UnmarshalJSON(text []byte) error {
	wire := unmarshal[wireArray](text)
	if !slices.Contains(goDtypes, wire.Dtype) {
		panic(unsupported("Go has no arrays of " + wire.Dtype))
	}
	flat := reflect.ValueOf(each(wire.Strings, func(s []byte) string { return string(s) }))
	if wire.Dtype != "string" {
		count := elementCount(wire.Shape)
		flat = reflect.MakeSlice(reflect.SliceOf(tf.TypeOf(dtypes[wire.Dtype], nil)), count, count)
		if _, err := binary.Decode(wire.Data, binary.LittleEndian, flat.Interface()); err != nil {
			return err
		}
	}
	*a = array{wire.Dtype, wire.Shape, nest(flat, wire.Shape)}
	return nil
}

func nest(flat reflect.Value, shape []int64) reflect.Value {
	switch len(shape) {
	case 0:
		return flat.Index(0)
	case 1:
		return flat
	}
	rowType := flat.Type()
	for range shape[2:] {
		rowType = reflect.SliceOf(rowType)
	}
	count, width := int(shape[0]), elementCount(shape[1:])
	rows := reflect.MakeSlice(reflect.SliceOf(rowType), count, count)
	for i := range count {
		rows.Index(i).Set(nest(flat.Slice(i*width, (i+1)*width), shape[1:]))
	}
	return rows
}

func (a array) tensor() *tf.Tensor {
	tensor := must(tf.NewTensor(a.value.Interface()))
	// An empty slice cannot tell the sizes below it.
	if empty := slices.Index(a.shape, 0); 0 <= empty && empty < len(a.shape)-1 {
		check(tensor.Reshape(a.shape))
	}
	return tensor
}

// read gives the bytes of a dtype that Go has no arrays of.
func read(tensor *tf.Tensor) any {
	dtype := nameOfDtype(tensor.DataType())
	if slices.Contains(goDtypes, dtype) {
		return array{dtype, tensor.Shape(), reflect.ValueOf(tensor.Value())}
	}
	var data bytes.Buffer
	serialized(tensor.WriteContentsTo(&data))
	return wireArray{Dtype: dtype, Shape: append([]int64{}, tensor.Shape()...), Data: data.Bytes()}
}

// MarshalJSON takes the shape from the slices, as far down as they can tell it.
func (a array) MarshalJSON() ([]byte, error) {
	wire := wireArray{Dtype: a.dtype, Shape: append([]int64{}, a.shape...)}
	var walk func(value reflect.Value, axis int)
	walk = func(value reflect.Value, axis int) {
		if value.Kind() == reflect.Slice {
			wire.Shape[axis] = int64(value.Len())
		}
		switch {
		case value.Kind() == reflect.String:
			wire.Strings = append(wire.Strings, []byte(value.String()))
		case a.dtype != "string" && axis >= len(a.shape)-1:
			wire.Data = must(binary.Append(wire.Data, binary.LittleEndian, value.Interface()))
		default:
			for i := range value.Len() {
				walk(value.Index(i), axis+1)
			}
		}
	}
	walk(a.value, 0)
	return json.Marshal(wire)
}
