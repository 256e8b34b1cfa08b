// The tfparity adapter for github.com/wamuir/graft. This file is the protocol.
package main

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
)

type request struct {
	ID   int
	Verb string
	On   int
	Args json.RawMessage
}

type reply struct {
	ID          int             `json:"id"`
	Result      json.RawMessage `json:"result,omitempty"`
	Error       *refusal        `json:"error,omitempty"`
	Unsupported unsupported     `json:"unsupported,omitempty"`
	Fault       string          `json:"fault,omitempty"`
}

// A verb ends early by panicking with a refusal or an unsupported. Any other panic is a fault.
type (
	refusal struct {
		Message string `json:"message"`
	}
	unsupported string
)

// check passes on an error as graft's users would see it.
func check(err error) {
	if err != nil {
		panic(refusal{err.Error()})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// A call is a decoded request. It has the arguments of every verb.
type call struct {
	verb func(*objects, *call) any
	on   int

	Setup                               struct{ Plugin string }
	Script                              []request
	Numbers                             []int
	Number, Objects, Rounds, Threads    int
	Axis, Start, Zeros, Copies          int
	Tensor, Session                     int
	Collect, Asynchronous               bool
	Array, Tail, Vector                 array
	Shape                               []int64
	Config                              []byte
	Dtype, Policy, Device, Path, Folder string
	Op, Name, Operation, Output, Prefix string
	Signature                           string
	Tags, Fetches, Targets              []string
	Ys, Xs, Seeds                       []string
	Inputs                              []any
	Attrs                               map[string]attr
	Feeds                               feeds

	SoftPlacement    bool              `json:"soft_placement"`
	ControlInputs    []string          `json:"control_inputs"`
	ColocateWith     []string          `json:"colocate_with"`
	GraphDef         []byte            `json:"graph_def"`
	InputMap         map[string]string `json:"input_map"`
	ControlMap       map[string]string `json:"control_map"`
	ReturnOutputs    []string          `json:"return_outputs"`
	ReturnOperations []string          `json:"return_operations"`
}

type verbTable = map[string]func(*objects, *call) any

// verbs is filled in by the file for each kind of object.
var verbs = verbTable{}

func decode(r request) *call {
	verb, known := verbs[r.Verb]
	if !known {
		panic(unsupported("graft has no counterpart of " + r.Verb))
	}
	c := unmarshal[call](r.Args)
	c.verb, c.on = verb, r.On
	return &c
}

func unmarshal[T any](text []byte) (value T) {
	if err := json.Unmarshal(text, &value); err != nil {
		panic(err)
	}
	return value
}

// objects holds what has crossed the wire, by number.
type objects []any

func (o *objects) add(object any) int {
	*o = append(*o, object)
	return len(*o) - 1
}

// A temporary leaves the list when it is next used.
type temporary struct{ object any }

func get[T any](o *objects, number int) T {
	switch entry := (*o)[number].(type) {
	case nil:
		panic(unsupported("Go cannot use an object once it has let go of it"))
	case temporary:
		(*o)[number] = nil
		return entry.object.(T)
	default:
		return entry.(T)
	}
}

func (o *objects) answer(r request) (answer reply) {
	answer.ID = r.ID
	defer func() {
		switch reason := recover().(type) {
		case nil:
		case refusal:
			answer.Error = &reason
		case unsupported:
			answer.Unsupported = reason
		default:
			answer.Fault = fmt.Sprint("panic: ", reason)
		}
	}()
	c := decode(r)
	result, err := json.Marshal(c.verb(o, c))
	if err != nil {
		panic(err)
	}
	answer.Result = result
	return answer
}

func main() {
	o, requests := &objects{"worker", "binding"}, json.NewDecoder(os.Stdin)
	var previous request
	for {
		var r request
		if err := requests.Decode(&r); err == io.EOF {
			return
		} else if err != nil {
			log.Fatal(err)
		}
		var answer reply
		if previous.Verb == "worker.switch_thread" {
			onOwnThread(func() { answer = o.answer(r) })
		} else {
			answer = o.answer(r)
		}
		fmt.Printf("@tfparity %s\n", must(json.Marshal(answer)))
		previous = r
	}
}
