using System.Runtime.InteropServices;

/// <summary>What eager ops and graphs share.</summary>
static class Ops
{
    public static Dictionary<string, object> Attrs(Worker worker, Args args) =>
        args.Attrs.ToDictionary(attr => attr.Key, attr => attr.Value.Plain(worker));

    /// <summary>The object API passes on only the attributes that an op declares.</summary>
    public static bool HasUndeclaredAttrs(Args args) =>
        op_def_registry.get_registered_ops().TryGetValue(args.Op, out var op) && args.Attrs.Keys.Any(name => op.Attr.All(attr => attr.Name != name));

    /// <summary>Unlike tf_with, leaves the scope after an error too.</summary>
    public static T Within<T>(ITensorFlowObject? scope, Func<T> body)
    {
        scope?.__enter__();
        try
        {
            return body();
        }
        finally
        {
            scope?.__exit__();
        }
    }

    /// <summary>Makes a c_api call, and raises its status.</summary>
    public static T Checked<T>(Func<Status, T> call)
    {
        var status = new Status();
        var result = call(status);
        status.Check(true);
        return result;
    }

    public static void Checked(Action<Status> call) => Checked(status => Worker.Do(() => call(status)));

    public static void Pinned(Array[] arrays, Action<nint[]> use)
    {
        var pins = Array.ConvertAll(arrays, array => GCHandle.Alloc(array, GCHandleType.Pinned));
        use(Array.ConvertAll(pins, pin => pin.AddrOfPinnedObject()));
        Array.ForEach(pins, pin => pin.Free());
    }

    /// <summary>For an index that the request holds. Any other index exception is a fault.</summary>
    public static T Pick<T>(T[] items, int index)
    {
        try
        {
            return items[index];
        }
        catch (IndexOutOfRangeException raised)
        {
            throw new ArgumentException(raised.Message);
        }
    }

    public static int Int(long number) => number == (int)number ? (int)number : throw Worker.Lacks($"64-bit parameter for {number}");
}
