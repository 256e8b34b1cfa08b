using System.Collections.Concurrent;
using System.Diagnostics;

/// <summary>The table of objects, and the verbs that are about the process.</summary>
sealed class Worker(List<object?> objects)
{
    static volatile bool collecting;
    static Thread? collector;
    bool switching;

    /// <summary>It leaves the table when it is next used.</summary>
    sealed record Temporary(object Value);

    public T At<T>(int number)
    {
        if (objects[number] is not Temporary temporary)
            return (T)objects[number]!;
        objects[number] = null;
        return (T)temporary.Value;
    }

    public int Keep(object made)
    {
        objects.Add(made);
        return objects.Count - 1;
    }

    public static object? Do(Action action)
    {
        action();
        return null;
    }

    public static NotSupportedException Lacks(string what) => new($"TensorFlow.NET has no {what}");

    public Reply AnswerNext(Request request)
    {
        if (!Interlocked.Exchange(ref switching, false))
            return Answer(request);
        Reply? reply = null;
        var thread = new Thread(() => reply = Answer(request));
        thread.Start();
        thread.Join();
        return reply!;
    }

    Reply Answer(Request request)
    {
        try
        {
            return new(request.Id, CarryOut(request));
        }
        catch (Exception raised)
        {
            return Reply.To(request.Id, raised);
        }
    }

    object? CarryOut(Request request)
    {
        var (_, verb, on, args) = request;
        return verb switch
        {
            "worker.hello" => Hello(args.Setup),
            "worker.reset" => Do(Reset),
            "worker.forget" => objects[args.Number] = null,
            "worker.give_up" => GiveUp(args.Numbers),
            "worker.collect" => Do(Collect),
            "worker.repeat" => Repeat(args),
            "worker.switch_thread" => Do(() => switching = true),
            "worker.time" => Time(args),
            "graph.close" => objects[on] = null, // A Graph has no Dispose.
            _ => Verbs.CarryOut(this, verb, At<object?>(on), args),
        };
    }

    static object Hello(Setup setup)
    {
        if (setup.Plugin is not null)
            throw Lacks("way to load a PluggableDevice");
        return new
        {
            Protocol = 1,
            Binding = "TensorFlow.NET",
            Version = typeof(Tensor).Assembly.GetName().Version!.ToString(3),
            LibraryVersion = tf.VERSION,
            Capabilities = ("tensors handles eager graph ops wrappers introspection getters import control-flow gradients tape saved-model "
                + "model-contents run-options borrow functions large memory threads hand-over timing error-codes").Split(),
            Pid = Environment.ProcessId,
        };
    }

    object? GiveUp(int[] numbers)
    {
        foreach (var number in numbers)
            objects[number] = new Temporary(At<object>(number));
        if (!Interlocked.Exchange(ref collecting, true))
            (collector = new Thread(KeepCollecting) { IsBackground = true }).Start();
        return null;
    }

    static void KeepCollecting()
    {
        while (collecting)
        {
            GC.Collect();
            GC.WaitForPendingFinalizers();
            Thread.Sleep(1); // A collection stops every other thread.
        }
    }

    void Reset()
    {
        collecting = false;
        collector?.Join();
        objects.RemoveRange(2, objects.Count - 2);
        // The thread's state starts afresh, so that the order of cases changes no outcome.
        tf.Status.SetStatus(TF_Code.TF_OK, "");
        tf.GetTapeSet().Clear();
        tf.Runner.ClearEagerOperationMap();
        tf.Context.reset_context();
        ops.set_default_session(null!);
        // The collector cannot see the native memory and threads that it would free.
        GC.Collect(1);
        GC.WaitForPendingFinalizers();
    }

    static void Collect()
    {
        // An object with a finalizer keeps its SafeHandles alive for one more collection.
        for (var pass = 0; pass < 2; pass++)
        {
            GC.Collect(GC.MaxGeneration, GCCollectionMode.Forced, blocking: true, compacting: true);
            GC.WaitForPendingFinalizers();
        }
    }

    Worker Fork(int count) => new(objects.GetRange(0, count));

    Reply[] Repeat(Args args)
    {
        var replies = new ConcurrentDictionary<string, Reply>();
        void Rounds()
        {
            for (var round = 0; round < args.Rounds; round++)
            {
                var fork = Fork(args.Objects);
                foreach (var reply in args.Script.Select(fork.Answer))
                {
                    replies.TryAdd(reply.Gist(), reply);
                    if (args.Collect)
                        Collect();
                }
            }
        }
        // Each new thread gets a context of its own, so this one takes a share.
        var others = Enumerable.Range(1, args.Threads - 1).Select(_ => new Thread(Rounds)).ToList();
        others.ForEach(thread => thread.Start());
        Rounds();
        others.ForEach(thread => thread.Join());
        return [.. replies.Values.Take(1000)];
    }

    double Time(Args args)
    {
        var clock = Stopwatch.StartNew();
        for (var round = 0; round < args.Rounds; round++)
        {
            var fork = Fork(args.Objects);
            foreach (var request in args.Script)
                fork.CarryOut(request);
        }
        return clock.Elapsed.TotalSeconds;
    }
}
