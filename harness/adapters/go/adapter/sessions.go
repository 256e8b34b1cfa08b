package main

import (
	"bytes"
	"encoding/json"
	"maps"
	"strings"

	tf "github.com/wamuir/graft/tensorflow"
)

// A session has its graph, as the Outputs that its users fetch do.
type session struct {
	*tf.Session
	graph      graph
	signatures map[string]tf.Signature
}

type partialRun struct {
	*tf.PartialRun
	graph graph
}

// feeds are tensors' numbers by their outputs, or just the outputs when a partial run starts.
type feeds struct {
	numbers map[string]int
	outputs []string
}

func (f *feeds) UnmarshalJSON(text []byte) error {
	if bytes.HasPrefix(text, []byte("[")) {
		return json.Unmarshal(text, &f.outputs)
	}
	return json.Unmarshal(text, &f.numbers)
}

func init() {
	maps.Copy(verbs, verbTable{
		"binding.load_saved_model": func(o *objects, c *call) any {
			model := must(tf.LoadSavedModel(c.Folder, c.Tags, &tf.SessionOptions{Config: c.Config}))
			return o.add(session{model.Session, graph{model.Graph}, model.Signatures})
		},
		"binding.model_graph":       func(o *objects, c *call) any { return o.add(get[session](o, c.Session).graph) },
		"binding.signatures":        signatures,
		"binding.signature_outputs": signatureOutputs,

		"graph.session": func(o *objects, c *call) any {
			g := get[graph](o, c.on)
			return o.add(session{must(tf.NewSession(g.Graph, &tf.SessionOptions{Config: c.Config})), g, nil})
		},
		"session.run": func(o *objects, c *call) any {
			s := get[session](o, c.on)
			return o.addTensors(must(s.Run(s.graph.runArguments(o, c))))
		},
		"session.run_twice": func(o *objects, c *call) any {
			s := get[session](o, c.on)
			feeds, fetches, targets := s.graph.runArguments(o, c)
			must(s.Run(feeds, fetches, targets))
			must(s.Run(feeds, fetches, targets))
			return nil
		},
		"session.partial_run": func(o *objects, c *call) any {
			s := get[session](o, c.on)
			_, fetches, targets := s.graph.runArguments(o, c)
			return o.add(partialRun{must(s.NewPartialRun(each(c.Feeds.outputs, s.graph.output), fetches, targets)), s.graph})
		},
		"session.devices": on(func(s session, _ *call) any { return deviceTypes(must(s.ListDevices())) }),
		"session.close":   on(func(s session, _ *call) any { check(s.Close()); return nil }),

		"partial_run.run": func(o *objects, c *call) any {
			p := get[partialRun](o, c.on)
			return o.addTensors(must(p.Run(p.graph.runArguments(o, c))))
		},
	})
}

func (g graph) runArguments(o *objects, c *call) (map[tf.Output]*tf.Tensor, []tf.Output, []*tf.Operation) {
	feeds := map[tf.Output]*tf.Tensor{}
	for name, number := range c.Feeds.numbers {
		feeds[g.output(name)] = get[*tf.Tensor](o, number)
	}
	return feeds, each(c.Fetches, g.output), each(c.Targets, g.operation)
}

func (o *objects) addTensors(tensors []*tf.Tensor) []int {
	return each(tensors, func(tensor *tf.Tensor) int { return o.add(tensor) })
}

func signatures(o *objects, c *call) any {
	describe := func(info tf.TensorInfo) any {
		return map[string]any{"name": info.Name, "dtype": nameOfDtype(info.DType), "shape": sizesOf(info.Shape)}
	}
	callable := maps.Clone(get[session](o, c.Session).signatures)
	maps.DeleteFunc(callable, func(key string, _ tf.Signature) bool { return strings.HasPrefix(key, "__") })
	return eachValue(callable, func(s tf.Signature) any {
		return map[string]any{"inputs": eachValue(s.Inputs, describe), "outputs": eachValue(s.Outputs, describe), "method": s.MethodName}
	})
}

func signatureOutputs(o *objects, c *call) any {
	signature, exists := get[session](o, c.Session).signatures[c.Signature]
	if !exists {
		panic(refusal{"no signature is named " + c.Signature})
	}
	return eachValue(signature.Outputs, func(info tf.TensorInfo) any { return info.Name })
}

func eachValue[Value any](items map[string]Value, convert func(Value) any) map[string]any {
	converted := map[string]any{}
	for key, item := range items {
		converted[key] = convert(item)
	}
	return converted
}
