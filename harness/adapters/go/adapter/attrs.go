package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"

	tf "github.com/wamuir/graft/tensorflow"
	attrpb "github.com/wamuir/graft/tensorflow/core/framework/attr_value_go_proto"
	tensorpb "github.com/wamuir/graft/tensorflow/core/framework/tensor_go_proto"
	shapepb "github.com/wamuir/graft/tensorflow/core/framework/tensor_shape_go_proto"
	typespb "github.com/wamuir/graft/tensorflow/core/framework/types_go_proto"
)

// An attr has the Go type that OpSpec takes for its kind.
type attr struct{ value any }

type wireAttr struct {
	Kind  string
	Value json.RawMessage
}

func (a *attr) UnmarshalJSON(text []byte) error {
	wire := unmarshal[wireAttr](text)
	switch strings.TrimSuffix(strings.TrimPrefix(wire.Kind, "list("), ")") {
	case "bool":
		a.value = oneOrList(wire, func(b bool) bool { return b })
	case "int":
		a.value = oneOrList(wire, func(i int64) int64 { return i })
	case "float":
		a.value = oneOrList(wire, func(f json.RawMessage) float32 {
			return float32(must(strconv.ParseFloat(strings.Trim(string(f), `"`), 64)))
		})
	case "string":
		a.value = oneOrList(wire, func(s []byte) string { return string(s) })
	case "type":
		a.value = oneOrList(wire, dtypeNamed)
	case "shape":
		a.value = oneOrList(wire, func(sizes []int64) tf.Shape {
			if sizes == nil {
				return tf.Shape{}
			}
			return tf.MakeShape(sizes...)
		})
	case "tensor":
		a.value = oneOrList(wire, array.tensor)
	default:
		panic(unsupported("graft has no attributes of kind " + wire.Kind))
	}
	return nil
}

func (c *call) attrs() map[string]any {
	values := map[string]any{}
	for name, attr := range c.Attrs {
		values[name] = attr.value
	}
	return values
}

func oneOrList[Wire, Go any](wire wireAttr, convert func(Wire) Go) any {
	if strings.HasPrefix(wire.Kind, "list(") {
		return each(unmarshal[[]Wire](wire.Value), convert)
	}
	return convert(unmarshal[Wire](wire.Value))
}

// attrOnWire takes the kind from the Go type that Operation.Attr gave.
func attrOnWire(value any) map[string]any {
	wire := func(kind string, value any) map[string]any { return map[string]any{"kind": kind, "value": value} }
	switch value := value.(type) {
	case bool:
		return wire("bool", value)
	case int64:
		return wire("int", value)
	case float32:
		if number := float64(value); math.IsInf(number, 0) || math.IsNaN(number) {
			return wire("float", strings.ToLower(strings.TrimPrefix(fmt.Sprint(number), "+")))
		}
		return wire("float", json.Number(strconv.FormatFloat(float64(value), 'e', -1, 64))) // JSON's -0 is an integer
	case string:
		return wire("string", []byte(value))
	case tf.DataType:
		return wire("type", nameOfDtype(value))
	case tf.Shape:
		return wire("shape", sizesOf(value))
	case *tf.Tensor:
		return wire("tensor", read(value))
	}
	kind, items := any("int"), []any{} // an empty list may have any kind
	for _, item := range reflect.ValueOf(value).Seq2() {
		one := attrOnWire(item.Interface())
		kind, items = one["kind"], append(items, one["value"])
	}
	return wire(fmt.Sprintf("list(%s)", kind), items)
}

// sizesOf gives nil where the rank is unknown.
func sizesOf(shape tf.Shape) []int64 {
	sizes, _ := shape.ToSlice()
	return sizes
}

// attrProto turns what Operation.Attr gives back into the AttrValue that the contract wants.
func attrProto(value any) *attrpb.AttrValue {
	one, list := &attrpb.AttrValue{}, &attrpb.AttrValue_ListValue{}
	one.Value = &attrpb.AttrValue_List{List: list}
	switch value := value.(type) {
	case bool:
		one.Value = &attrpb.AttrValue_B{B: value}
	case int64:
		one.Value = &attrpb.AttrValue_I{I: value}
	case float32:
		one.Value = &attrpb.AttrValue_F{F: value}
	case string:
		one.Value = &attrpb.AttrValue_S{S: []byte(value)}
	case tf.DataType:
		one.Value = &attrpb.AttrValue_Type{Type: typespb.DataType(value)}
	case tf.Shape:
		one.Value = &attrpb.AttrValue_Shape{Shape: shapeProto(value)}
	case *tf.Tensor:
		one.Value = &attrpb.AttrValue_Tensor{Tensor: tensorProto(value)}
	case []bool:
		list.B = value
	case []int64:
		list.I = value
	case []float32:
		list.F = value
	case []string:
		list.S = each(value, func(s string) []byte { return []byte(s) })
	case []tf.DataType:
		list.Type = each(value, func(t tf.DataType) typespb.DataType { return typespb.DataType(t) })
	case []tf.Shape:
		list.Shape = each(value, shapeProto)
	case []*tf.Tensor:
		list.Tensor = each(value, tensorProto)
	}
	return one
}

func shapeProto(shape tf.Shape) *shapepb.TensorShapeProto {
	sizes, err := shape.ToSlice()
	dim := func(size int64) *shapepb.TensorShapeProto_Dim { return &shapepb.TensorShapeProto_Dim{Size: size} }
	return &shapepb.TensorShapeProto{UnknownRank: err != nil, Dim: each(sizes, dim)}
}

func tensorProto(tensor *tf.Tensor) *tensorpb.TensorProto {
	var content bytes.Buffer
	serialized(tensor.WriteContentsTo(&content))
	return &tensorpb.TensorProto{
		Dtype:         typespb.DataType(tensor.DataType()),
		TensorShape:   shapeProto(tf.MakeShape(tensor.Shape()...)),
		TensorContent: content.Bytes(),
	}
}
