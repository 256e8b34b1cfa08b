// Each function shows one fault without the harness. The argument names the one to run.
using System.Runtime.InteropServices;
using Tensorflow.Eager;

Console.WriteLine(typeof(Faults).GetMethod(args[0])!.Invoke(null, null));

static partial class Faults
{
    const string Absent = "/job:localhost/replica:0/task:0/device:CPU:9";

    // (0, 705032704)
    public static object WideDimension() => new EagerTensor(new Shape(0, 5_000_000_000), tf.float32).shape;

    // 61C362, not 61C3A962
    public static object StringAttribute() => Convert.ToHexString(
        Run("StringJoin", new { separator = "é" }, [new[] { tf.constant("a"), tf.constant("b") }]).StringBytes(0));

    // Crashes.
    public static object StringList()
    {
        var description = new Graph().NewOperation("NoOp", "node");
        c_api.TF_SetAttrStringList(description, "_words", [Marshal.StringToHGlobalAnsi("a"), Marshal.StringToHGlobalAnsi("b")], [1, 1], 2);
        return "survived";
    }

    // The first runs, and only the second is refused.
    public static object FirstEagerDevice() => tf_with(tf.Context.device(Absent), _ =>
        $"{Try(() => Run("Neg", new { }, tf.constant(2f)).Device)}; then {Try(() => Run("Neg", new { }, tf.constant(2f)).Device)}");

    // device=""
    public static object GraphDevice() =>
        tf_with(new Graph().as_default().device(Absent), _ => $"device=\"{tf.constant(1).Device}\"");

    // EFBFBD, not FF
    public static object FetchedBytes()
    {
        using var session = new Session(new Graph().as_default());
        return Convert.ToHexString(session.run(Run("DecodeBase64", new { }, tf.constant("_w=="))).StringBytes(0));
    }

    // A graph tensor, where the shapes should be refused.
    public static object SwallowedError() =>
        gen_math_ops.select(tf.constant(new[] { true, false }), tf.constant(new float[3]), tf.constant(1f)).GetType();

    // TF_BOOL from floats, then TF_FLOAT from doubles.
    public static object SilentCast()
    {
        new Graph().as_default();
        var (single, wide) = (tf.constant(1f), tf.constant(1.0));
        var complex = Run("Complex", new { Tout = TF_DataType.TF_COMPLEX128 }, wide, wide);
        return $"{Run("LogicalNot", new { }, single).op.inputs[0].dtype}; {complex.op.inputs[0].dtype}";
    }

    // KeyNotFoundException, although out_type has a default.
    public static object DefaultOutputType()
    {
        new Graph().as_default();
        return Try(() => Run("Shape", new { }, tf.constant(1)));
    }

    // ArgumentNullException eagerly, and a scalar in a graph.
    public static object UnknownRank()
    {
        var eagerly = Try(() => Run("EnsureShape", new { shape = Shape.Null }, tf.constant(1)));
        new Graph().as_default();
        return $"{eagerly}; rank {Run("Placeholder", new { dtype = tf.int32, shape = Shape.Null }).rank}";
    }

    // IndexOutOfRangeException, then InvalidCastException.
    public static object MalformedOp() =>
        $"{Try(() => Run("AddV2", new { }, tf.constant(1)))}; {Try(() => Run("Cast", new { DstT = 1f }, tf.constant(1)))}";

    // closed: False False
    public static object DisposeFreesNothing()
    {
        var tensor = new EagerTensor(1f);
        tensor.Dispose();
        return $"closed: {tensor.Handle.IsClosed} {tensor.EagerTensorHandle.IsClosed}";
    }

    // 0, not 100
    public static object SharedStrings()
    {
        var tensor = new Tensor(new string('x', 100));
        var handle = new EagerTensor(c_api.TFE_NewTensorHandle(tensor.Handle, tf.Status));
        tensor.Handle.Dispose(); // as its finalizer would
        return handle.StringBytes(0).Length;
    }

    // Both abort.
    public static object ElementCountOverflow() => new Tensor(new Shape(1L << 40, 1L << 40), tf.float32);

    public static object NegativeDimension() =>
        c_api.TF_NewTensor(tf.float32, [-1], 1, Marshal.AllocHGlobal(64), 64, (_, _, _) => { }, 0);

    // Crashes where freed memory is poisoned (MALLOC_PERTURB_=165).
    public static object ClosedContext()
    {
        var options = c_api.TFE_NewContextOptions();
        var config = Google.Protobuf.MessageExtensions.ToByteArray(new ConfigProto { DeviceCount = { ["CPU"] = 2 } });
        c_api.TFE_ContextOptionsSetConfig(options, config, (ulong)config.Length, tf.Status);
        var context = c_api.TFE_NewContext(options, tf.Status);
        var copy = c_api.TFE_TensorHandleCopyToDevice(tf.constant(1f).EagerTensorHandle, context, "CPU:1", tf.Status);
        context.Dispose();
        return new EagerTensor(copy).numpy();
    }

    // 1; then NotOkStatusException, as the variable is not found.
    public static object ThreadContext()
    {
        var variable = gen_resource_variable_ops.var_handle_op(tf.int32, Shape.Scalar, shared_name: "shared");
        gen_resource_variable_ops.assign_variable_op(variable, tf.constant(1));
        object Read() => Try(() => Run("ReadVariableOp", new { dtype = tf.int32 }, variable).numpy());
        return $"{Read()}; then {Task.Factory.StartNew(Read, TaskCreationOptions.LongRunning).Result}";
    }

    // More than 0 good runs fail, or it crashes.
    public static object SharedStatus()
    {
        var graph = new Graph().as_default();
        var (fed, good) = (tf.placeholder(tf.float32), tf.constant(1f));
        var (session, spoilt) = (new Session(graph), 0);
        Parallel.For(0, 2000, round =>
        {
            var outcome = Try(() => session.run(round % 2 == 0 ? good : fed));
            if (round % 2 == 0 && outcome is string)
                Interlocked.Increment(ref spoilt);
        });
        return $"{spoilt} good runs failed";
    }

    // Crashes with TF_ENABLE_ONEDNN_OPTS=0: oneDNN's pool keeps freed tensors readable.
    public static object CollectedTensor()
    {
        KeepCollecting();
        for (var round = 0; round < 10; round++)
            new Tensor(new Shape(50_000_000), tf.float32).ToArray<float>();
        return "survived";
    }

    // Crashes. A Tensor that the caller keeps alive gives 7.
    public static object CollectedFeed()
    {
        var graph = new Graph().as_default();
        var fed = tf.placeholder(tf.float32);
        var same = tf.identity(fed);
        tf.constant(new float[20_000_000]); // The first run copies the graph before it reads its feeds.
        using var session = new Session(graph);
        KeepCollecting();
        return session.run(same, new FeedItem(fed, 7f)).ToArray<float>()[0];
    }

    // null: there is no declaration, so an asynchronous error stays for ever.
    public static object ClearAsynchronousError() => typeof(c_api).GetMethod("TFE_ExecutorClearError")?.Name ?? "null";

    static void KeepCollecting() => Task.Run(() =>
    {
        for (; ; Thread.Sleep(1))
            GC.Collect();
    });

    static Tensor Run(string op, object attrs, params object[] inputs) =>
        tf.Context.ExecuteOp(op, null!, new ExecuteOpArgs { OpInputArgs = inputs }.SetAttributes(attrs));

    static object Try(Func<object> action)
    {
        try
        {
            return action();
        }
        catch (Exception raised)
        {
            return raised.GetBaseException().GetType().Name;
        }
    }
}
