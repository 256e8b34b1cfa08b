// A signature's tensor of unknown rank is read as a scalar.
package main

import (
	"fmt"
	"os"

	tf "github.com/wamuir/graft/tensorflow"
	pb "github.com/wamuir/graft/tensorflow/core/protobuf/for_core_protos_go_proto"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"
)

const model = `meta_graphs {
	meta_info_def { tags: "serve" }
	graph_def { node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } } }
	signature_def { key: "f" value {
		inputs { key: "x" value { name: "x:0" dtype: DT_FLOAT tensor_shape { unknown_rank: true } } }
	} }
}`

func main() {
	folder, _ := os.MkdirTemp("", "model")
	defer os.RemoveAll(folder)
	var saved pb.SavedModel
	prototext.Unmarshal([]byte(model), &saved)
	serialized, _ := proto.Marshal(&saved)
	os.WriteFile(folder+"/saved_model.pb", serialized, 0o600)

	loaded, _ := tf.LoadSavedModel(folder, []string{"serve"}, nil)
	fmt.Println("want rank -1; got", loaded.Signatures["f"].Inputs["x"].Shape.NumDimensions())
}
