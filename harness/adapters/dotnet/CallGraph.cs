using System.Reflection;
using System.Reflection.Emit;

/// <summary>Which of the binding's methods call which, read from their compiled code.</summary>
static class CallGraph
{
    static readonly Module Binding = typeof(Tensor).Module;

    static readonly Dictionary<short, OperandType> Operands = typeof(OpCodes).GetFields()
        .Select(field => (OpCode)field.GetValue(null)!).ToDictionary(code => code.Value, code => code.OperandType);

    /// <summary>The fewest calls that lead from any of the roots to each method.</summary>
    public static Dictionary<MethodBase, int> Distances(IEnumerable<MethodBase> roots)
    {
        var distances = roots.Where(root => root.Module == Binding).Distinct().ToDictionary(root => root, _ => 0);
        var queue = new Queue<MethodBase>(distances.Keys);
        while (queue.TryDequeue(out var caller))
        {
            foreach (var callee in Callees(caller))
            {
                if (distances.TryAdd(callee, distances[caller] + 1))
                    queue.Enqueue(callee);
            }
        }
        return distances;
    }

    /// <summary>The methods and lambdas of the binding that a method names.</summary>
    public static IEnumerable<MethodBase> Callees(MethodBase method)
    {
        var code = method.GetMethodBody()?.GetILAsByteArray() ?? [];
        for (var at = 0; at < code.Length;)
        {
            var operand = Operands[code[at] == 0xFE ? (short)(code[at++] << 8 | code[at++]) : code[at++]];
            if (operand == OperandType.InlineMethod
                && Resolve(method, BitConverter.ToInt32(code, at)) is { DeclaringType.IsArray: false } callee && callee.Module == Binding)
                yield return Binding.ResolveMethod(callee.MetadataToken)!; // A generic method, without its type arguments.
            at += operand switch
            {
                OperandType.InlineNone => 0,
                OperandType.ShortInlineBrTarget or OperandType.ShortInlineI or OperandType.ShortInlineVar => 1,
                OperandType.InlineVar => 2,
                OperandType.InlineI8 or OperandType.InlineR => 8,
                OperandType.InlineSwitch => 4 + 4 * BitConverter.ToInt32(code, at),
                _ => 4,
            };
        }
    }

    static MethodBase Resolve(MethodBase caller, int token) =>
        Binding.ResolveMethod(token, caller.DeclaringType!.GetGenericArguments(), caller.IsGenericMethod ? caller.GetGenericArguments() : null)!;
}
