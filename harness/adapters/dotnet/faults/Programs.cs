using Google.Protobuf;

// Faults of loops, branches, getters and loaded models.
static partial class Faults
{
    // The same value twice, not -3 and then 9: both branches run, whatever the predicate.
    public static object Cond()
    {
        using var session = new Session(new Graph().as_default());
        var (predicate, x) = (tf.placeholder(tf.@bool), tf.placeholder(tf.float32));
        var result = tf.cond(predicate, () => tf.negative(x), () => tf.square(x));
        return $"{session.run(result, (predicate, true), (x, 3f))}; {session.run(result, (predicate, false), (x, 3f))}";
    }

    // The function of the loop's condition is not defined.
    public static object WhileLoop()
    {
        var graph = new Graph().as_default();
        var count = tf.while_loop(x => tf.less(x, 10), x => tf.add(x, 1), tf.constant(0));
        return new Session(graph).run(count);
    }

    // null, not an empty array.
    public static object EmptyListAttribute()
    {
        new Graph().as_default();
        return Run("Squeeze", new { }, tf.constant(1)).op.get_attr("squeeze_dims") ?? "null";
    }

    // EFBFBD, not FF
    public static object BinaryAttribute()
    {
        var node = new NodeDef { Name = "node", Op = "NoOp", Attr = { ["_bytes"] = new AttrValue { S = ByteString.CopyFrom(0xFF) } } };
        var graph = new Graph().as_default();
        tf.import_graph_def(new GraphDef { Node = { node } }, name: "");
        return Convert.ToHexString(System.Text.Encoding.UTF8.GetBytes(graph.OperationByName("node").get_attr<string>("_bytes")));
    }

    // 0, not 7; TF_INT32, not TF_UINT8; TypeError for strings.
    public static object TensorProtos()
    {
        var seven = new TensorProto { Dtype = DataType.DtFloat, TensorShape = new(), TensorContent = ByteString.CopyFrom(BitConverter.GetBytes(7f)) };
        var bytes = new TensorProto { Dtype = DataType.DtUint8, TensorShape = new(), IntVal = { 255 } };
        return $"{(float)tensor_util.MakeNdarray(seven)}; {tensor_util.MakeNdarray(bytes).dtype}; {Try(() => tensor_util.MakeNdarray(tensor_util.make_tensor_proto("a")))}";
    }

    // 0, not 1
    public static object LoadedOperations()
    {
        var graph = new GraphDef { Node = { new NodeDef { Name = "node", Op = "NoOp" } } };
        var model = new SavedModel { MetaGraphs = { new MetaGraphDef { MetaInfoDef = new() { Tags = { "serve" } }, GraphDef = graph } } };
        var folder = Directory.CreateTempSubdirectory().FullName;
        File.WriteAllBytes(Path.Combine(folder, "saved_model.pb"), model.ToByteArray());
        return Session.LoadFromSavedModel(folder).graph.get_operations().Length;
    }
}
