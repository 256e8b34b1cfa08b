using System.Text;
using Google.Protobuf;
using Tensorflow.Contexts;
using Tensorflow.Eager;
using Tensorflow.Gradients;
using static Ops;

/// <summary>The owner is weak, as keeping a context alive is the binding's job.</summary>
sealed record Handle(EagerTensor Tensor, WeakReference<Eager> Owner)
{
    public Eager Context => Owner.TryGetTarget(out var context) ? context : throw Worker.Lacks("copy without a context");
}

sealed record Recording(GradientTape Tape, Eager Context);

/// <summary>
/// The object API has one context a thread, with one CPU and no options. A case starts on that, and
/// moves to a context from c_api when it asks for what only that offers.
/// </summary>
sealed class Eager
{
    static readonly string[] Policies = ["explicit", "warn", "silent", "silent_for_int32"];
    static readonly HashSet<string> ThreadDevices = ["", .. DevicesOf(tf.Context).Keys];

    readonly Lazy<SafeContextHandle> own;
    readonly WeakReference<Eager> self;
    bool madeResource;

    public Eager(Args args)
    {
        if (args.SoftPlacement == true)
            throw Worker.Lacks("eager soft placement");
        self = new(this);
        var config = ConfigProto.Parser.ParseFrom(args.Config);
        own = new(() => madeResource ? throw Worker.Lacks("context with both this resource and that device") : Open(config.ToByteArray(), args));
        if (args.Asynchronous || args.Policy is not null)
            _ = own.Value;
    }

    SafeContextHandle For(string device) => IsThreads(device) ? tf.Context : own.Value;

    bool IsThreads(string device) => !own.IsValueCreated && ThreadDevices.Contains(device);

    public Dictionary<string, string> Devices() => DevicesOf(own.Value);

    public void Close() => own.Value.Dispose();

    public void AddFunction(SafeFuncGraphHandle function) =>
        Checked(status => c_api.TFE_ContextAddFunction(own.Value, function, status));

    public void Wait()
    {
        using var executor = c_api.TFE_ContextGetExecutorForThread(For(""));
        Checked(status => c_api.TFE_ExecutorWaitForAllPendingNodes(executor, status));
    }

    public Handle Make(HostArray array) => new(array.Values switch
    {
        byte[][] and [var bytes] when array.Shape is [] => new EagerTensor(bytes, Shape.Scalar, TF_DataType.TF_STRING),
        byte[][] => throw Worker.Lacks("eager arrays of strings that are not text"),
        var values => new EagerTensor(values, new Shape(array.Shape)),
    }, self);

    public Handle Wrap(Tensor tensor) => Adopt(Checked(status => c_api.TFE_NewTensorHandle(tensor.Handle, status)));

    public Handle Copy(Tensor tensor, string device)
    {
        var context = For(device);
        return Adopt(Checked(status => c_api.TFE_TensorHandleCopyToDevice(tensor.EagerTensorHandle, context, device, status)));
    }

    public Handle[] Execute(Worker worker, Args args)
    {
        var (op, inputs, attrs) = (args.Op, Inputs(worker, args), Attrs(worker, args));
        if (IsThreads(args.Device) && !HasUndeclaredAttrs(args))
            return InThreads(args, () => [.. tf.Context.ExecuteOp(op, null!, new ExecuteOpArgs { OpInputArgs = inputs, OpAttrs = attrs })]);
        return tf.GetTapeSet().Count == 0 ? Array.ConvertAll(ByCApi(args, inputs, attrs), Adopt) : throw Worker.Lacks("tape in a context from c_api");
    }

    /// <summary>A wrapper runs only in the thread's context. That outlives the case, so it has functions just for the call.</summary>
    public Handle[] Call(Worker worker, Args args)
    {
        var functions = args.Attrs.Values.SelectMany(attr => attr.Functions(worker)).Distinct().ToList();
        if (functions is [] ? !IsThreads(args.Device) : !ThreadDevices.Contains(args.Device))
            throw Worker.Lacks("wrappers in a context from c_api");
        functions.ForEach(tf.Context.add_function);
        try
        {
            return InThreads(args, () => Wrappers.Call(args.Op, null, Inputs(worker, args), Attrs(worker, args)));
        }
        finally
        {
            functions.ForEach(function => tf.Context.remove_function(Attr.FunctionName(function)));
        }
    }

    public Recording Tape(Worker worker, Args args)
    {
        var tape = tf.GradientTape();
        Array.ForEach(Tensors(worker, args.Watched.Numbers), tape.watch);
        return new(tape, this);
    }

    public Handle?[] Gradients(GradientTape tape, Worker worker, Args args)
    {
        var (ys, xs) = (Tensors(worker, args.Ys.Numbers), Tensors(worker, args.Xs.Numbers));
        var seeds = args.Seeds is null ? null! : Tensors(worker, args.Seeds.Numbers).ToList();
        // GradientTape.gradient takes one target, and several sources only if they are variables.
        var gradients = (ys, xs) is ([var y], [var x])
            ? [tape.gradient(y, x, seeds)]
            : tf.Runner.TFE_TapeGradient(tape.stop_recording(), ys, xs, seeds, xs, null!);
        return Array.ConvertAll(gradients, gradient => gradient is null ? null : Result(gradient));
    }

    static Tensor[] Tensors(Worker worker, int[] numbers) => Array.ConvertAll(numbers, Tensor (number) => worker.At<Handle>(number).Tensor);

    static object[] Inputs(Worker worker, Args args) => Array.ConvertAll(args.Inputs, object (input) =>
        input.IsList ? Tensors(worker, input.Numbers) : worker.At<Handle>(input.Numbers[0]).Tensor);

    Handle[] InThreads(Args args, Func<Tensor[]> run)
    {
        tf.Context.eager_mode();
        try
        {
            var results = Within(args.Device == "" ? null : tf.Context.device(args.Device), run);
            madeResource |= args.Attrs.ContainsKey("shared_name");
            return Array.ConvertAll(results, Result);
        }
        finally
        {
            tf.Context.restore_mode();
        }
    }

    Handle Result(Tensor result) => new(result as EagerTensor ?? throw new InvalidOperationException("the result is not an eager tensor"), self);

    Handle Adopt(SafeEagerTensorHandle handle) => new(new EagerTensor(handle), self);

    SafeEagerTensorHandle[] ByCApi(Args args, object[] inputs, Dictionary<string, object> attrs)
    {
        using var op = Checked(status => c_api.TFE_NewOp(own.Value, args.Op, status));
        Checked(status => c_api.TFE_OpSetDevice(op, args.Device, status));
        foreach (var input in inputs)
        {
            if (input is Tensor[] list)
                Checked(status => c_api.TFE_OpAddInputList(op, [.. list.Select(item => item.EagerTensorHandle)], list.Length, status));
            else
                Checked(status => c_api.TFE_OpAddInput(op, ((Tensor)input).EagerTensorHandle, status));
        }
        foreach (var (name, value) in attrs)
            Setter(op, name, value, args.Attrs[name].Kind)();
        var (results, count) = (new SafeEagerTensorHandle[args.Outputs.Numbers[0]], 0);
        Checked(status => c_api.TFE_Execute(op, results, out count, status));
        return results[..count];
    }

    static Action Setter(SafeEagerOpHandle op, string name, object value, string kind) => value switch
    {
        bool flag => () => c_api.TFE_OpSetAttrBool(op, name, flag),
        long number => () => c_api.TFE_OpSetAttrInt(op, name, number),
        float number => () => c_api.TFE_OpSetAttrFloat(op, name, number),
        TF_DataType dtype => () => c_api.TFE_OpSetAttrType(op, name, dtype),
        string text when kind == "func" => () => c_api.TFE_OpSetAttrFunctionName(op, name, text, (int)Size(text)),
        string text => () => c_api.TFE_OpSetAttrString(op, name, text, Size(text)),
        Shape shape => () => Checked(status => c_api.TFE_OpSetAttrShape(op, name, shape.dims, shape.ndim, status)),
        string[] texts when kind == "list(string)" => () => c_api.TFE_OpSetAttrStringList(op, name, texts, [.. texts.Select(Size)], texts.Length),
        TF_DataType[] dtypes when kind == "list(type)" => () => c_api.TFE_OpSetAttrTypeList(op, name, dtypes, dtypes.Length),
        int[] numbers => () => c_api.TFE_OpSetAttrIntList(op, name, [.. numbers], numbers.Length),
        Shape[] shapes => () => SetShapes(op, name, shapes),
        _ => throw Worker.Lacks($"eager {kind} attributes"),
    };

    static void SetShapes(SafeEagerOpHandle op, string name, Shape[] shapes) => Pinned([.. shapes.Select(shape => shape.dims)], dims =>
        Checked(status => c_api.TFE_OpSetAttrShapeList(op, name, dims, [.. shapes.Select(shape => shape.ndim)], shapes.Length, status)));

    static ulong Size(string text) => (ulong)Encoding.UTF8.GetByteCount(text);

    static SafeContextHandle Open(byte[] config, Args args)
    {
        using var options = c_api.TFE_NewContextOptions();
        Checked(status => c_api.TFE_ContextOptionsSetConfig(options, config, (ulong)config.Length, status));
        c_api.TFE_ContextOptionsSetAsync(options, Convert.ToByte(args.Asynchronous));
        if (args.Policy is not null)
            c_api.TFE_ContextOptionsSetDevicePlacementPolicy(options, (ContextDevicePlacementPolicy)Array.IndexOf(Policies, args.Policy));
        return Checked(status => c_api.TFE_NewContext(options, status));
    }

    static Dictionary<string, string> DevicesOf(SafeContextHandle context)
    {
        using var list = Checked(status => c_api.TFE_ContextListDevices(context, status));
        return Enumerable.Range(0, c_api.TF_DeviceListCount(list)).ToDictionary(
            index => Checked(status => c_api.TF_DeviceListName(list, index, status)),
            index => c_api.StringPiece(Checked(status => c_api.TF_DeviceListType(list, index, status))));
    }
}
