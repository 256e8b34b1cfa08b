/// <summary>Ops through the object API, which runs them or adds them to a graph as the thread's mode says.</summary>
static class Ops
{
    /// <summary>Each input is a Tensor or a Tensor[]. Gives null if the op's wrapper is not one of those under test.</summary>
    public static Tensor[]? ByWrapper(string op, string? name, object[] inputs, Dictionary<string, object> attrs)
    {
        // Taken out of the array, which would keep a temporary alive.
        Tensor In(int index)
        {
            (var input, inputs[index]) = (inputs[index], null!);
            return (Tensor)input;
        }
        T Get<T>(string key, T otherwise) => attrs.TryGetValue(key, out var value) ? (T)value : otherwise;
        var dtype = Get("dtype", TF_DataType.DtInvalid);
        return (op, inputs.Length) switch
        {
            ("VarHandleOp", 0) => [gen_resource_variable_ops.var_handle_op(
                dtype, Get("shape", Shape.Null), Get("container", ""), Get("shared_name", ""), name: name)],
            ("AssignVariableOp", 2) => None(gen_resource_variable_ops.assign_variable_op(In(0), In(1), Get("validate_shape", false), name)),
            ("AssignAddVariableOp", 2) => None(gen_resource_variable_ops.assign_add_variable_op(In(0), In(1), name)),
            ("ReadVariableOp", 1) => [gen_resource_variable_ops.read_variable_op(In(0), dtype, name)],
            ("OneHot", 4) => [gen_array_ops.one_hot(In(0), In(1), In(2), In(3), Int(Get("axis", -1L)), name)],
            ("BroadcastTo", 2) => [gen_array_ops.broadcast_to(In(0), In(1), name)],
            ("Fill", 2) => [gen_array_ops.fill(In(0), In(1), name)],
            ("Mul", 2) => [gen_math_ops.mul(In(0), In(1), name)],
            ("Less", 2) => [gen_math_ops.less(In(0), In(1), name)],
            ("Select", 3) => [gen_math_ops.select(In(0), In(1), In(2), name)],
            ("SelectV2", 3) => [gen_math_ops.select_v2(In(0), In(1), In(2), name)],
            ("TruncatedNormal", 1) => [gen_random_ops.truncated_normal(In(0), dtype, Int(Get("seed", 0L)), Int(Get("seed2", 0L)), name!)],
            _ => null,
        };
    }

    public static Dictionary<string, object> Attrs(Worker worker, Args args) =>
        args.Attrs.ToDictionary(attr => attr.Key, attr => attr.Value.Plain(worker));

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

    public static int Int(long number) => number == (int)number ? (int)number : throw Worker.Lacks($"64-bit parameter for {number}");

    static Tensor[] None(Operation _) => [];
}
