using static Ops;
using Buffer = Tensorflow.Buffer;

/// <summary>The binding gives a model's signatures only as a MetaGraphDef.</summary>
sealed class LoadedSession(SafeSessionHandle handle, Graph graph, byte[] metaGraph) : Session(handle, graph)
{
    IDictionary<string, SignatureDef> SignatureDefs => MetaGraphDef.Parser.ParseFrom(metaGraph).SignatureDef;

    public Dictionary<string, string> Outputs(string signature) =>
        SignatureDefs[signature].Outputs.ToDictionary(output => output.Key, output => output.Value.Name);

    public object Signatures() => SignatureDefs.Where(signature => !signature.Key.StartsWith("__")).ToDictionary(signature => signature.Key, signature => new
    {
        Inputs = Infos(signature.Value.Inputs),
        Outputs = Infos(signature.Value.Outputs),
        Method = signature.Value.MethodName,
    });

    // A dictionary keeps the null of an unknown rank, which a property would leave out.
    static object Infos(IDictionary<string, TensorInfo> infos) => infos.ToDictionary(info => info.Key, info => new Dictionary<string, object?>
    {
        ["name"] = info.Value.Name,
        ["dtype"] = Dtypes.Name(info.Value.Dtype.as_tf_dtype()),
        ["shape"] = Getters.Dims(info.Value.TensorShape),
    });
}

static class SessionVerbs
{
    public static unsafe LoadedSession Load(Args args)
    {
        using var options = c_api.TF_NewSessionOptions();
        using var metaGraph = c_api.TF_NewBuffer();
        using var config = args.Config.AsMemory().Pin();
        Checked(status => c_api.TF_SetConfig(options, (nint)config.Pointer, (ulong)args.Config.Length, status));
        var graph = new Graph();
        var session = Checked(status => c_api.TF_LoadSessionFromSavedModel(
            options, 0, args.Folder, args.Tags, args.Tags.Length, graph, metaGraph.DangerousGetHandle(), status));
        return new(session, graph, new Buffer(metaGraph).ToArray());
    }

    public static Tensor[] Run(this Session session, Worker worker, Args args)
    {
        var graph = session.graph;
        object[] wanted = [.. args.Fetches.Select(graph.Output), .. args.Targets.Select(graph.OperationByName)];
        var count = args.Fetches.Length; // Reading args after the run would keep the closure, and so the session.
        return [.. graph.AsDefault(() => session.run(wanted, graph.Feeds(worker, args))).Take(count)];
    }

    public static object? RunTwice(this Session session, Worker worker, Args args) => session.graph.AsDefault<object?>(() =>
    {
        object[] wanted = [.. args.Fetches.Select(session.graph.Output)];
        var feeds = session.graph.Feeds(worker, args);
        session.run(wanted, feeds);
        session.run(wanted, feeds);
        return null;
    });

    public static byte[] Metadata(this Session session, Worker worker, Args args)
    {
        var metadata = new Buffer();
        for (var time = 0; time < args.Times; time++)
        {
            metadata = new Buffer(); // The library takes only an empty one.
            session.RunWithOptions(worker, args, metadata);
        }
        return metadata.ToArray();
    }

    /// <summary>Session.run takes no options, and gives no metadata.</summary>
    public static unsafe Tensor[] RunWithOptions(this Session session, Worker worker, Args args, Buffer? metadata = null)
    {
        var (graph, feeds, options) = (session.graph, args.Feeds ?? [], new Buffer(args.Options));
        var (values, results) = (feeds.Values.Select(worker.At<Tensor>).ToArray(), new nint[args.Fetches.Length]);
        nint[] targets = [.. (args.Targets ?? []).Select(name => (nint)graph.OperationByName(name))];
        static nint Address(SafeBufferHandle? buffer) => buffer?.DangerousGetHandle() ?? 0;
        Checked(status => c_api.TF_SessionRun(
            session, (TF_Buffer*)Address(options), graph.Ports([.. feeds.Keys]), [.. values.Select(value => value.Handle.DangerousGetHandle())], values.Length,
            graph.Ports(args.Fetches), results, results.Length, targets, targets.Length, metadata is null ? 0 : Address(metadata), status));
        GC.KeepAlive(new object[] { values, options }); // c_api takes these as bare addresses.
        return Array.ConvertAll(results, result => new Tensor(new SafeTensorHandle(result)));
    }

    static FeedItem[] Feeds(this Graph graph, Worker worker, Args args) =>
        [.. (args.Feeds ?? []).Select(feed => new FeedItem(graph.Output(feed.Key), worker.At<Tensor>(feed.Value)))];
}
