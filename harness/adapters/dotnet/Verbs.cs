using Google.Protobuf;
using static Ops;
using static Worker;

static class Verbs
{
    public static object? CarryOut(Worker worker, string verb, object? target, Args args) => (target, verb) switch
    {
        (_, "binding.tensor") => worker.Keep(args.Array.ToTensor()),
        (_, "binding.allocate") => worker.Keep(new Tensor(new Shape(args.Shape!), Dtypes.Parse(args.Dtype))),
        (_, "binding.tensor_after_zeros") => worker.Keep(args.Tail.AfterZeros(args.Zeros).ToTensor()),
        (_, "binding.read_from") => HostArray.From(worker.At<Tensor>(args.Tensor), args.Start),
        (_, "binding.hold") => worker.Keep(args.Vector.Times(args.Copies)),
        (_, "binding.read") => HostArray.Of(worker.At<Tensor>(args.Tensor)).Values.Length,
        (_, "binding.memory") => worker.Keep(new Memory(args.Array, args.Misalignment)),
        (_, "binding.context") => worker.Keep(new Eager(args)),
        (_, "binding.graph") => worker.Keep(new Graph()),
        (_, "binding.load_saved_model") => worker.Keep(SessionVerbs.Load(args)),
        (_, "binding.signature_outputs") => worker.At<LoadedSession>(args.Session).Outputs(args.Signature),
        (_, "binding.signatures") => worker.At<LoadedSession>(args.Session).Signatures(),
        (_, "binding.model_graph") => worker.Keep(worker.At<LoadedSession>(args.Session).graph),
        (HostArray held, "held.tensor") => worker.Keep(held.ToTensor()),

        (Memory memory, "memory.lend") => worker.Keep(memory.Lend(args.Shape, args.Watched.Flag)),
        (Memory memory, "memory.overwrite") => Do(() => memory.Overwrite(args.Array)),
        (Memory memory, "memory.releases") => memory.Releases.ToArray(),

        (Eager context, "context.devices") => context.Devices(),
        (Eager context, "context.handle") => worker.Keep(context.Make(args.Array)),
        (Eager context, "context.wrap") => worker.Keep(context.Wrap(worker.At<Tensor>(args.Tensor))),
        (Eager context, "context.execute") => Array.ConvertAll(context.Execute(worker, args), worker.Keep),
        (Eager context, "context.call") => Array.ConvertAll(context.Call(worker, args), worker.Keep),
        (Eager context, "context.tape") => worker.Keep(context.Tape(worker, args)),
        (Eager context, "context.wait") => Do(context.Wait),
        (Eager context, "context.add_function") => Do(() => context.AddFunction(worker.At<SafeFuncGraphHandle>(args.Function))),
        (Eager context, "context.close") => Do(context.Close),
        (Recording(var tape, var context), "tape.gradients") =>
            Array.ConvertAll(context.Gradients(tape, worker, args), int? (gradient) => gradient is null ? null : worker.Keep(gradient)),

        (Handle handle, "handle.copy_to") => worker.Keep(handle.Context.Copy(handle.Tensor, args.Device)),
        (Handle handle, _) => OnTensor(worker, verb, handle.Tensor, args),
        (LentTensor lent, "tensor.close") => Do(lent.Handle.Dispose),
        (Tensor tensor, _) => OnTensor(worker, verb, tensor, args),
        (Graph graph, _) => OnGraph(worker, verb, graph, args),

        (Session session, "session.run") => Array.ConvertAll(session.Run(worker, args), worker.Keep),
        (Session session, "session.run_twice") => session.RunTwice(worker, args),
        (Session session, "session.run_with_options") => Array.ConvertAll(session.RunWithOptions(worker, args), worker.Keep),
        (Session session, "session.run_metadata") => session.Metadata(worker, args),
        (SafeFuncGraphHandle function, "function.name") => Attr.FunctionName(function),
        (IDisposable owner, "session.close" or "function.close") => Do(owner.Dispose),
        _ => throw Lacks(verb),
    };

    static object? OnTensor(Worker worker, string verb, Tensor tensor, Args args) => verb switch
    {
        "tensor.dtype" or "handle.dtype" => Dtypes.Name(tensor.dtype),
        "tensor.shape" or "handle.shape" => tensor.dims,
        "tensor.rank" or "handle.rank" => tensor.rank,
        "tensor.dim" or "handle.dim" => Pick(tensor.dims, args.Axis),
        "tensor.numpy" or "handle.numpy" => HostArray.Of(tensor),
        "tensor.close" or "handle.close" => Do(tensor.Dispose),
        "tensor.size" => tensor.size,
        "tensor.byte_size" => tensor.bytesize,
        "handle.device" => tensor.Device,
        "handle.backing_device" => c_api.StringPiece(Checked(status => c_api.TFE_TensorHandleBackingDeviceName(tensor.EagerTensorHandle, status))),
        "handle.resolve" => worker.Keep(new Tensor(tensor.Handle)),
        _ => throw Lacks(verb),
    };

    static object? OnGraph(Worker worker, string verb, Graph graph, Args args) => verb switch
    {
        "graph.add" => graph.Add(worker, args),
        "graph.call" => graph.Call(worker, args),
        "graph.session" => worker.Keep(graph.AsDefault(() => new Session(graph, ConfigProto.Parser.ParseFrom(args.Config)))),
        "graph.operations" => Array.ConvertAll(graph.get_operations(), operation => operation.name),
        "graph.op_type" => graph.OperationByName(args.Operation).type,
        "graph.device" => graph.OperationByName(args.Operation).Device,
        "graph.inputs" => Array.ConvertAll(graph.OperationByName(args.Operation).inputs._inputs, input => input.name),
        "graph.outputs" => Array.ConvertAll(graph.OperationByName(args.Operation).outputs, output => output.name),
        "graph.control_inputs" => Array.ConvertAll(graph.OperationByName(args.Operation).control_inputs, operation => operation.name),
        "graph.control_outputs" => Array.ConvertAll(graph.OperationByName(args.Operation).GetControlOutputs(), operation => operation.name),
        "graph.attr" => graph.OperationByName(args.Operation).node_def.Attr.GetValueOrDefault(args.Name)?.ToByteArray()
            ?? throw new ArgumentException($"there is no attribute {args.Name}"),
        "graph.get_attr" => Getters.Encode(graph.OperationByName(args.Operation).get_attr(args.Name)),
        "graph.consumers" => GraphVerbs.Consumers(graph.Output(args.Output)),
        "graph.dtype" => Dtypes.Name(graph.Output(args.Output).dtype),
        "graph.shape" => graph.Output(args.Output).dims,
        "graph.set_shape" => Do(() => graph.Output(args.Output).shape = Attr.ShapeOf(args.Shape)),
        "graph.graph_def" => graph.as_graph_def().ToByteArray(),
        "graph.import_graph_def" => graph.Import(args),
        "graph.while_loop" => graph.WhileLoop(args),
        "graph.cond" => graph.Cond(args),
        "graph.gradients" => graph.Gradients(args),
        "graph.to_function" => worker.Keep(graph.ToFunction(args)),
        "graph.add_function" => Do(() => Checked(status =>
            c_api.TF_GraphCopyFunction(graph, worker.At<SafeFuncGraphHandle>(args.Function), new SafeFuncGraphHandle(0), status))),
        _ => throw Lacks(verb),
    };
}
