using System.Text.Json;
using System.Text.Json.Serialization;
using Google.Protobuf;

/// <summary>What Operation.get_attr gives, as the protocol's Attr.</summary>
static class Getters
{
    public sealed record Got(string Kind, [property: JsonIgnore(Condition = JsonIgnoreCondition.Never)] object? Value);

    public static Got Encode(object? value) => value switch
    {
        bool => new("bool", value),
        long => new("int", value),
        float number => new("float", Float(number)),
        string text => Encode(ByteString.CopyFromUtf8(text)),
        ByteString bytes => new("string", bytes.ToByteArray()),
        TF_DataType dtype => new("type", Dtypes.Name(dtype)),
        TensorShapeProto shape => new("shape", Dims(shape)),
        TensorProto tensor => new("tensor", HostArray.Of(tensor_util.MakeNdarray(tensor))),
        Array list when list.Cast<object>().Select(Encode).ToArray() is var items =>
            new($"list({items.FirstOrDefault()?.Kind ?? "int"})", Array.ConvertAll(items, item => item.Value)),
        _ => throw new InvalidOperationException($"get_attr gave {value ?? "null"}"),
    };

    // The serializer would write -0, which reads as an integer.
    static object Float(double number) =>
        double.IsFinite(number) ? JsonElement.Parse($"{number:e16}") : double.IsNaN(number) ? "nan" : number > 0 ? "inf" : "-inf";

    public static long[]? Dims(TensorShapeProto? shape) => shape is { UnknownRank: true } ? null : [.. shape?.Dim.Select(dim => dim.Size) ?? []];
}
