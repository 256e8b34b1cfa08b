package main

import (
	"bytes"
	"fmt"
	"maps"
	"strconv"
	"strings"

	tf "github.com/wamuir/graft/tensorflow"
	"google.golang.org/protobuf/proto"
)

// A graph finds its operations and outputs by the contract's names.
type graph struct{ *tf.Graph }

func init() {
	maps.Copy(verbs, verbTable{
		"binding.graph":    func(o *objects, _ *call) any { return o.add(graph{tf.NewGraph()}) },
		"binding.load_ops": func(_ *objects, c *call) any { must(tf.LoadLibrary(c.Path)); return nil },

		"graph.add":              on(graph.add),
		"graph.call":             on(graph.call),
		"graph.import_graph_def": on(graph.importGraphDef),
		"graph.op_type":          on(func(g graph, c *call) any { return g.operation(c.Operation).Type() }),
		"graph.device":           on(func(g graph, c *call) any { return g.operation(c.Operation).Device() }),
		"graph.dtype":            on(func(g graph, c *call) any { return nameOfDtype(g.output(c.Output).DataType()) }),
		"graph.operations": on(func(g graph, _ *call) any {
			return each(g.Operations(), func(operation tf.Operation) string { return operation.Name() })
		}),
		"graph.inputs": on(func(g graph, c *call) any {
			operation := g.operation(c.Operation)
			return portNames(operation.NumInputs(), func(i int) tf.Output {
				return tf.Consumer{Op: operation, Index: i}.Producer()
			})
		}),
		"graph.outputs": on(func(g graph, c *call) any {
			operation := g.operation(c.Operation)
			return portNames(operation.NumOutputs(), operation.Output)
		}),
		"graph.consumers": on(func(g graph, c *call) any {
			return each(g.output(c.Output).Consumers(), func(input tf.Consumer) string { return portName(tf.Output(input)) })
		}),
		"graph.shape":    on(func(g graph, c *call) any { return sizesOf(g.output(c.Output).Shape()) }),
		"graph.get_attr": on(func(g graph, c *call) any { return attrOnWire(must(g.operation(c.Operation).Attr(c.Name))) }),
		"graph.attr": on(func(g graph, c *call) any {
			return must(proto.Marshal(attrProto(must(g.operation(c.Operation).Attr(c.Name)))))
		}),
		"graph.graph_def": on(func(g graph, _ *call) any {
			graphDef := bytes.NewBuffer([]byte{})
			must(g.WriteTo(graphDef))
			return graphDef.Bytes()
		}),
		"graph.gradients": on(func(g graph, c *call) any {
			ys, xs, seeds := each(c.Ys, g.output), each(c.Xs, g.output), each(c.Seeds, g.output)
			return each(must(g.AddGradients("", ys, xs, seeds)), portName)
		}),
		"graph.close": letGo,
	})
}

func (g graph) operation(name string) *tf.Operation {
	operation := g.Operation(name)
	if operation == nil {
		panic(refusal{"no operation is named " + name})
	}
	return operation
}

func (g graph) output(name string) tf.Output {
	operation, index := splitPort(name)
	return g.operation(operation).Output(index)
}

func splitPort(name string) (operation string, index int) {
	operation, digits, hasIndex := strings.Cut(name, ":")
	if hasIndex {
		index = must(strconv.Atoi(digits))
	}
	return operation, index
}

func portName(port tf.Output) string {
	return fmt.Sprintf("%s:%d", port.Op.Name(), port.Index)
}

func portNames(count int, port func(int) tf.Output) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = portName(port(i))
	}
	return names
}

func (g graph) input(names any) tf.Input {
	if list, isList := names.([]any); isList {
		return tf.OutputList(each(list, func(name any) tf.Output { return g.output(name.(string)) }))
	}
	return g.output(names.(string))
}

func (g graph) add(c *call) any {
	if len(c.ColocateWith) > 0 {
		panic(unsupported("graft cannot colocate operations"))
	}
	spec := tf.OpSpec{
		Type:                c.Op,
		Name:                c.Name,
		Input:               each(c.Inputs, g.input),
		Attrs:               c.attrs(),
		ControlDependencies: each(c.ControlInputs, g.operation),
		Device:              c.Device,
	}
	return must(g.AddOperation(spec)).Name()
}

func (g graph) importGraphDef(c *call) any {
	if len(c.ControlInputs)+len(c.ControlMap)+len(c.ReturnOutputs)+len(c.ReturnOperations) > 0 {
		panic(unsupported("graft imports with only a prefix and an input map"))
	}
	options := tf.GraphImportOptions{Prefix: c.Prefix}
	for source, target := range c.InputMap {
		operation, index := splitPort(source)
		options.AddInputMapping(operation, index, g.output(target))
	}
	check(g.ImportWithOptions(c.GraphDef, options))
	return map[string][]string{"outputs": {}, "operations": {}, "unused_mappings": {}}
}
