package main

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	tf "github.com/wamuir/graft/tensorflow"
	"github.com/wamuir/graft/tensorflow/op"
)

// A function of package op is an op's wrapper, or spells one of a wrapper's optional attributes.
type function struct {
	value      any
	parameters []string
}

// functions has them all by name. The generated table.go fills it in.
var functions map[string]function

// What a Go program cannot say does not compile, so it is neither an error nor a fault.
const (
	noWrapper   = unsupported("graft has no wrapper for this op")
	otherInputs = unsupported("graft's wrapper takes other inputs")
	otherAttrs  = unsupported("graft's wrapper takes other attributes")
)

// call names the operation NAME/Op, since a wrapper takes a name only through its scope.
func (g graph) call(c *call) any {
	wrapper, exists := functions[c.Op]
	if !exists {
		panic(noWrapper)
	}
	scope := op.NewScopeWithGraph(g.Graph).SubScope(c.Name).WithDevice(c.Device)
	results := reflect.ValueOf(wrapper.value).Call(wrapper.arguments(c.Op, scope, each(c.Inputs, g.input), c.attrs()))
	check(scope.Err())

	var outputs []tf.Output
	for _, result := range results {
		switch result := result.Interface().(type) {
		case tf.Output:
			outputs = append(outputs, result)
		case []tf.Output:
			outputs = append(outputs, result...)
		}
	}
	return map[string]any{"operation": g.operation(c.Name + "/" + c.Op).Name(), "outputs": each(outputs, portName)}
}

// arguments are the scope, the inputs, the required attributes, and then the options.
func (f function) arguments(opType string, scope *op.Scope, inputs []tf.Input, attrs map[string]any) []reflect.Value {
	signature, arguments := reflect.TypeOf(f.value), []reflect.Value{reflect.ValueOf(scope)}
	if value, ok := attrs["value"].(*tf.Tensor); ok && opType == "Const" && attrs["dtype"] == value.DataType() {
		delete(attrs, "dtype") // the value says it
	}
	for i := 1; i < signature.NumIn(); i++ {
		switch wanted := signature.In(i); {
		case wanted == reflect.TypeFor[tf.Output]() || wanted == reflect.TypeFor[[]tf.Output]():
			if len(inputs) == 0 {
				panic(otherInputs)
			}
			arguments, inputs = append(arguments, argument(inputs[0], wanted, otherInputs)), inputs[1:]
		case signature.IsVariadic() && i == signature.NumIn()-1:
			for _, name := range slices.Sorted(maps.Keys(attrs)) {
				arguments = append(arguments, option(opType, name, attrs[name], wanted.Elem()))
			}
			clear(attrs)
		default:
			name := strings.TrimSuffix(f.parameters[i], "_") // as in type_, for a keyword
			arguments = append(arguments, argument(attrs[name], wanted, otherAttrs))
			delete(attrs, name)
		}
	}
	if len(inputs) > 0 {
		panic(otherInputs)
	}
	if len(attrs) > 0 {
		panic(otherAttrs)
	}
	return arguments
}

// option spells MatMul's transpose_a as op.MatMulTransposeA(value).
func option(opType, name string, value any, wanted reflect.Type) reflect.Value {
	if opType == "Squeeze" && name == "squeeze_dims" {
		name = "axis" // the one attribute that goes by another name in package op
	}
	capitalized := func(word string) string { return strings.ToUpper(word[:1]) + word[1:] }
	words := strings.FieldsFunc(name, func(r rune) bool { return r == '_' })
	spell := reflect.ValueOf(functions[opType+strings.Join(each(words, capitalized), "")].value)
	if !spell.IsValid() || spell.Type().Out(0) != wanted {
		panic(otherAttrs)
	}
	return spell.Call([]reflect.Value{argument(value, spell.Type().In(0), otherAttrs)})[0]
}

func argument(value any, wanted reflect.Type, otherwise unsupported) reflect.Value {
	if tensor, ok := value.(*tf.Tensor); ok && wanted == reflect.TypeFor[tf.Tensor]() {
		value = *tensor
	}
	if value == nil || !reflect.TypeOf(value).AssignableTo(wanted) {
		panic(otherwise)
	}
	return reflect.ValueOf(value)
}
