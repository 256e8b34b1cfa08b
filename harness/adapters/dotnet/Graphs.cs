using System.Text;
using static Ops;
using Buffer = Tensorflow.Buffer;

static class GraphVerbs
{
    public static Tensor Output(this Graph graph, string name)
    {
        var (operation, index) = Split(name);
        return Pick(graph.OperationByName(operation).outputs, index);
    }

    public static T AsDefault<T>(this Graph graph, Func<T> body)
    {
        graph.as_default();
        try
        {
            return body();
        }
        finally
        {
            graph.Exit();
        }
    }

    public static string Add(this Graph graph, Worker worker, Args args)
    {
        if (!op_def_registry.get_registered_ops().ContainsKey(args.Op) || HasUndeclaredAttrs(args) || args.ColocateWith.Length > 0)
            return graph.AddByCApi(worker, args);
        var (inputs, attrs) = (graph.Inputs(args), Attrs(worker, args));
        Operation Build()
        {
            if (args.Op == "Const" && attrs.ContainsKey("dtype") && attrs.GetValueOrDefault("value") is HostArray array)
                return tf.constant(array.Constant, (TF_DataType)attrs["dtype"], new Shape(array.Shape), args.Name).op;
            foreach (var (index, input) in inputs.Index())
                attrs[$"input_{index}"] = input;
            return tf.OpDefLib._apply_op_helper(args.Op, args.Name, attrs);
        }
        object[] controls = Array.ConvertAll(args.ControlInputs, graph.OperationByName);
        return graph.AsDefault(() => Within(graph.device(args.Device), () => Within(graph.control_dependencies(controls), Build))).name;
    }

    public static object Call(this Graph graph, Worker worker, Args args)
    {
        var (inputs, attrs) = (graph.Inputs(args), Attrs(worker, args));
        var outputs = graph.AsDefault(() => Within(graph.device(args.Device), () => Wrappers.Call(args.Op, args.Name, inputs, attrs)));
        // A wrapper may give no output to tell its operation by.
        return new { Operation = graph.get_operations()[^1].name, Outputs = Array.ConvertAll(outputs, output => output.name) };
    }

    static object[] Inputs(this Graph graph, Args args) => Array.ConvertAll(args.Inputs, object (input) =>
        input.IsList ? Array.ConvertAll(input.Items, graph.Output) : graph.Output(input.Items[0]));

    static string AddByCApi(this Graph graph, Worker worker, Args args)
    {
        var description = graph.NewOperation(args.Op, args.Name);
        c_api.TF_SetDevice(description, args.Device);
        foreach (var input in args.Inputs)
        {
            if (input.IsList)
                description.AddInputList(graph.Ports(input.Items));
            else
                c_api.TF_AddInput(description, graph.Ports(input.Items)[0]);
        }
        foreach (var name in args.ControlInputs)
            c_api.TF_AddControlInput(description, graph.OperationByName(name));
        foreach (var name in args.ColocateWith)
            c_api.TF_ColocateWith(description, graph.OperationByName(name));
        foreach (var (name, attr) in args.Attrs)
            Setter(description, name, attr, worker)();
        Checked(status => c_api.TF_FinishOperation(description, status));
        return graph._add_new_tf_operations().Last().name;
    }

    static Action Setter(OperationDescription description, string name, Attr attr, Worker worker) => attr.Kind switch
    {
        "bool" => () => c_api.TF_SetAttrBool(description, name, attr.As<bool>()),
        "type" => () => description.SetAttrType(name, (TF_DataType)attr.Plain(worker)),
        "shape" when attr.Plain(worker) is Shape shape => () => c_api.TF_SetAttrShape(description, name, shape.dims, shape.ndim),
        "string" when attr.Plain(worker) is string text => () => c_api.TF_SetAttrString(description, name, text, (uint)Encoding.UTF8.GetByteCount(text)),
        "tensor" => () => Checked(status => c_api.TF_SetAttrTensor(description, name, attr.As<HostArray>().ToTensor().Handle, status)),
        "list(string)" => () => SetStrings(description, name, attr.As<byte[][]>()),
        _ => () => SetMessage(description, name, attr.Message(worker)),
    };

    static void SetMessage(OperationDescription description, string name, byte[] message) =>
        Checked(status => c_api.TF_SetAttrValueProto(description, name, message, (ulong)message.Length, status));

    static void SetStrings(OperationDescription description, string name, byte[][] strings) => Pinned(strings, addresses =>
        c_api.TF_SetAttrStringList(description, name, addresses, [.. strings.Select(bytes => (uint)bytes.Length)], strings.Length));

    public static string[] Consumers(Tensor output) =>
        [.. from consumer in output.consumers().DistinctBy(operation => operation.name)
            from input in consumer.inputs._inputs.Index()
            where input.Item.name == output.name
            select $"{consumer.name}:{input.Index}"];

    public static string?[] Gradients(this Graph graph, Args args)
    {
        Tensor[] Find(Names names) => [.. names.Items.Select(name => graph.get_tensor_by_name(graph.Output(name).name))];
        var gradients = graph.AsDefault(() => tf.gradients(Find(args.Ys), Find(args.Xs), args.Seeds is null ? null! : Find(args.Seeds)));
        return [.. gradients.Select(gradient => gradient?.name)];
    }

    public static string[] WhileLoop(this Graph graph, Args args) => Array.ConvertAll(graph.AsDefault(() => tf.while_loop(
        loop => Apply(args.Test, loop.First(), loop.ElementAt(1)),
        loop => new Tensors(Apply(args.Step, loop.First(), loop.Last()), loop.ElementAt(1), loop.Last()),
        new Tensors(graph.Output(args.X), graph.Output(args.Limit), graph.Output(args.By)),
        name: args.Name)), output => output.name);

    public static string Cond(this Graph graph, Args args) => graph.AsDefault(() => tf.cond(
        graph.Output(args.Predicate), () => Apply(args.Then, graph.Output(args.X)), () => Apply(args.Otherwise, graph.Output(args.X)), args.Name)).name;

    static Tensor Apply(string op, params object[] inputs) => Wrappers.Call(op, null, inputs, [])[0];

    public static object Import(this Graph graph, Args args)
    {
        var options = new ImportGraphDefOptions();
        c_api.TF_ImportGraphDefOptionsSetPrefix(options, args.Prefix);
        foreach (var (source, target) in args.InputMap ?? [])
        {
            var (name, index) = Split(source);
            if (GraphDef.Parser.ParseFrom(args.GraphDef).Node.All(node => node.Name != name))
                throw Worker.Lacks("list of unused mappings");
            c_api.TF_ImportGraphDefOptionsAddInputMapping(options, name, index, graph.Output(target)._as_tf_output());
        }
        foreach (var name in args.ControlInputs)
            c_api.TF_ImportGraphDefOptionsAddControlDependency(options, graph.OperationByName(name));
        foreach (var (source, target) in args.ControlMap ?? [])
            c_api.TF_ImportGraphDefOptionsRemapControlDependency(options, source, graph.OperationByName(target));
        foreach (var (name, index) in args.ReturnOutputs.Select(Split))
            options.AddReturnOutput(name, index);
        foreach (var name in args.ReturnOperations)
            c_api.TF_ImportGraphDefOptionsAddReturnOperation(options, name);
        using var results = Checked(status => c_api.TF_GraphImportGraphDefWithResults(graph, new Buffer(args.GraphDef), options, status));
        graph._add_new_tf_operations();
        return new
        {
            Outputs = Array.ConvertAll(graph.ReturnOutputs(results), output => graph.get_tensor_by_tf_output(output).name),
            Operations = Array.ConvertAll(graph.ReturnOperations(results), operation => operation.name),
            UnusedMappings = Array.Empty<string>(),
        };
    }

    public static SafeFuncGraphHandle ToFunction(this Graph graph, Args args)
    {
        var (inputs, outputs) = (graph.Ports([.. args.Inputs.SelectMany(input => input.Items)]), graph.Ports(args.Outputs.Items));
        return Checked(status => c_api.TF_GraphToFunction(
            graph, args.Name, false, -1, null!, inputs.Length, inputs, outputs.Length, outputs, args.OutputNames!, 0, null!, status));
    }

    public static TF_Output[] Ports(this Graph graph, string[] names) => [.. names.Select(name => graph.Output(name)._as_tf_output())];

    static (string Operation, int Index) Split(string name) =>
        name.Split(':') is [var operation, var index] ? (operation, int.Parse(index)) : (name, 0);
}
