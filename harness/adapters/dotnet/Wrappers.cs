using System.Reflection;
using System.Runtime.CompilerServices;

/// <summary>The methods of the gen_* classes, found by reflection.</summary>
static class Wrappers
{
    const BindingFlags Declared = BindingFlags.Public | BindingFlags.Static | BindingFlags.Instance | BindingFlags.DeclaredOnly;

    // The generators differ in where they put underscores: top_kv2, top_k_v2.
    static readonly ILookup<string, MethodInfo> ByName = typeof(Tensor).Assembly.GetExportedTypes()
        .Where(type => type.Name.StartsWith("gen_"))
        .SelectMany(type => type.GetMethods(Declared))
        .ToLookup(method => method.Name.Replace("_", ""), StringComparer.OrdinalIgnoreCase);

    /// <summary>How many calls lie between a method of tf and each method that it reaches.</summary>
    static readonly Dictionary<MethodBase, int> Distances = CallGraph.Distances(
        typeof(tensorflow).GetNestedTypes().Prepend(typeof(tensorflow))
            .Concat(typeof(tensorflow).GetProperties().Select(property => property.PropertyType))
            .SelectMany(type => type.GetMethods(Declared)));

    /// <summary>Each input is a Tensor or a Tensor[]. The thread's mode says whether the op runs or joins a graph.</summary>
    public static Tensor[] Call(string op, string? name, object[] inputs, Dictionary<string, object> attrs)
    {
        var wrapper = Find(op, inputs);
        var parameters = wrapper.GetParameters();
        var options = parameters[inputs.Length..];
        if (attrs.Keys.FirstOrDefault(attr => options.All(option => AttrOf(option) != attr)) is { } extra)
            throw Worker.Lacks($"parameter for {extra} in the wrapper of {op}");
        object? Option(ParameterInfo option) =>
            attrs.TryGetValue(AttrOf(option), out var value) ? Fit(value, option.ParameterType)
            : option.Name == "name" && name is not null ? name
            : option.IsOptional ? Type.Missing
            : throw Worker.Lacks($"default for {option.Name} in the wrapper of {op}");
        object?[] arguments = [.. inputs.Zip(parameters, (input, parameter) => Fit(input, parameter.ParameterType)), .. options.Select(Option)];
        return [.. Flatten(wrapper.Invoke(null, BindingFlags.DoNotWrapExceptions, null, arguments, null))];
    }

    static MethodInfo Find(string op, object[] inputs)
    {
        var wrapper = ByName[op]
            .OrderBy(Distance)
            .ThenBy(method => method.DeclaringType!.Name == "gen_ops")
            .FirstOrDefault(method => Takes(Closed(method), inputs))
            ?? throw Worker.Lacks(ByName.Contains(op) ? $"generated wrapper of {op} for these inputs" : $"generated wrapper of {op}");
        // Many wrappers are meant only for graphs. One that tf calls, itself or through one helper, has no such excuse.
        if (tf.executing_eagerly() && Distance(wrapper) > 2
            && !CallGraph.Callees(wrapper).Any(callee => callee.Name is "executing_eagerly" or "ExecuteOp"))
            throw Worker.Lacks($"eager path in the generated wrapper of {op}");
        return Closed(wrapper);
    }

    static int Distance(MethodInfo method) => Distances.GetValueOrDefault(method, int.MaxValue);

    static MethodInfo Closed(MethodInfo method) => method.IsGenericMethod ? method.MakeGenericMethod(typeof(Tensor)) : method;

    static bool Takes(MethodInfo wrapper, object[] inputs) =>
        wrapper.GetParameters() is var parameters && parameters.Length >= inputs.Length && inputs.Zip(parameters).All(pair =>
            pair.Second.ParameterType.IsInstanceOfType(pair.First) || pair.First is Tensor[] && pair.Second.ParameterType == typeof(Tensors));

    // A few parameters have a prefix, as a_Tout does.
    static string AttrOf(ParameterInfo parameter) => parameter.Name is ['a', '_', 'T', ..] ? parameter.Name[2..] : parameter.Name!;

    static object Fit(object value, Type type) => value switch
    {
        _ when type.IsInstanceOfType(value) => value,
        Tensor[] list => new Tensors(list),
        long number when type == typeof(int) || type == typeof(int?) => Ops.Int(number),
        Shape { dims: { } dims } when type == typeof(int[]) => Array.ConvertAll(dims, Ops.Int),
        HostArray array when type == typeof(Tensor) => array.ToTensor(),
        HostArray array when type == typeof(TensorProto) => tensor_util.make_tensor_proto(array.Constant, shape: new Shape(array.Shape)),
        _ => throw Worker.Lacks($"{type.Name} parameter that takes this {value.GetType().Name}"),
    };

    static IEnumerable<Tensor> Flatten(object? result) => result switch
    {
        null or Operation => [],
        Tensor tensor => [tensor],
        IEnumerable<Tensor> list => list,
        Tensorflow.Operations.MergeOutput merged => [merged[0], merged[1]],
        _ => Enumerable.Range(0, ((ITuple)result).Length).SelectMany(index => Flatten(((ITuple)result)[index])),
    };
}
