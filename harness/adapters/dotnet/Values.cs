using System.Runtime.InteropServices;
using System.Text;
using System.Text.Json;
using System.Text.Json.Serialization;
using System.Text.Unicode;
using Google.Protobuf;

static class Dtypes
{
    // In the order of TF_DataType, from 1.
    static readonly string[] Known = ("float32 float64 int32 uint8 int16 int8 string complex64 int64 bool qint8 quint8 "
        + "qint32 bfloat16 qint16 quint16 uint16 complex128 float16 resource variant uint32 uint64").Split();

    public static TF_DataType Parse(string name) =>
        Array.IndexOf(Known, name) is >= 0 and var index ? (TF_DataType)(index + 1) : throw Worker.Lacks(name);

    public static string Name(TF_DataType dtype) => Known[(int)dtype.as_base_dtype() - 1];
}

/// <summary>A flat .NET array and its shape. Strings are string[] if they are text, else byte[][].</summary>
[JsonConverter(typeof(Converter))]
sealed record HostArray(string Dtype, long[] Shape, Array? Elements)
{
    public Array Values => Elements ?? throw Worker.Lacks($"arrays of {Dtype}");

    public Span<byte> Bytes => BytesOf(Values, System.Buffer.ByteLength(Values));

    /// <summary>As tf.constant takes it: a scalar is no array.</summary>
    public object Constant => Values is byte[][]? throw Worker.Lacks("binary constants") : Shape is [] ? Values.GetValue(0)! : Values;

    public Tensor ToTensor() => Values is byte[][] binary
        ? new Tensor(new Tensor(0).StringTensor(binary, Shape))
        : new Tensor(Values, new Shape(Shape));

    public static HostArray Of(Tensor tensor) => new(Dtypes.Name(tensor.dtype), tensor.dims, tensor.dtype switch
    {
        TF_DataType.TF_BOOL => tensor.ToArray<bool>(),
        TF_DataType.TF_INT8 => tensor.ToArray<sbyte>(),
        TF_DataType.TF_INT16 => tensor.ToArray<short>(),
        TF_DataType.TF_INT32 => tensor.ToArray<int>(),
        TF_DataType.TF_INT64 => tensor.ToArray<long>(),
        TF_DataType.TF_UINT8 => tensor.ToArray<byte>(),
        TF_DataType.TF_UINT16 => tensor.ToArray<ushort>(),
        TF_DataType.TF_UINT32 => tensor.ToArray<uint>(),
        TF_DataType.TF_UINT64 => tensor.ToArray<ulong>(),
        TF_DataType.TF_FLOAT => tensor.ToArray<float>(),
        TF_DataType.TF_DOUBLE => tensor.ToArray<double>(),
        TF_DataType.TF_STRING => tensor.StringBytes(),
        var other => throw Worker.Lacks($"arrays of {Dtypes.Name(other)}"),
    });

    public static HostArray From(Tensor vector, long start)
    {
        var (dtype, _, values) = (long)vector.size <= Array.MaxLength ? Of(vector) : throw Worker.Lacks("arrays this long");
        var tail = Array.CreateInstanceFromArrayType(values!.GetType(), (int)(values.Length - start));
        Array.Copy(values, start, tail, 0, tail.Length);
        return new(dtype, [tail.Length], tail);
    }

    public HostArray Times(int copies)
    {
        var tiled = Array.CreateInstanceFromArrayType(Values.GetType(), Values.Length * copies);
        for (var copy = 0; copy < copies; copy++)
            Values.CopyTo(tiled, copy * Values.Length);
        return new(Dtype, [tiled.Length], tiled);
    }

    /// <summary>In two rows, as one dimension of a .NET array stops short of 2^31.</summary>
    public HostArray AfterZeros(long zeros)
    {
        var (length, tail) = (zeros + Values.Length, Values);
        var width = (length + 1) / 2;
        var rows = Array.CreateInstance(tail.GetType().GetElementType()!, 2, width);
        for (var at = zeros; at < length; at++)
            rows.SetValue(tail.GetValue(at - zeros), at / width, at % width);
        return new(Dtype, [length], rows);
    }

    static Span<byte> BytesOf(Array array, int length) =>
        MemoryMarshal.CreateSpan(ref MemoryMarshal.GetArrayDataReference(array), length);

    sealed record Wire(string Dtype, long[] Shape, byte[]? Data, byte[][]? Strings);

    sealed class Converter : JsonConverter<HostArray>
    {
        public override HostArray Read(ref Utf8JsonReader reader, Type type, JsonSerializerOptions options)
        {
            var (dtype, shape, data, strings) = JsonSerializer.Deserialize<Wire>(ref reader, options)!;
            return new(dtype, shape, dtype switch
            {
                "string" => Strings(strings ?? []),
                ['i' or 'u', ..] or "bool" or "float32" or "float64" => Numbers(Dtypes.Parse(dtype), data ?? []),
                _ => null,
            });
        }

        public override void Write(Utf8JsonWriter writer, HostArray array, JsonSerializerOptions options)
        {
            var strings = array.Values as byte[][];
            var data = strings is null ? array.Bytes.ToArray() : null;
            JsonSerializer.Serialize(writer, new Wire(array.Dtype, array.Shape, data, strings), options);
        }

        static Array Strings(byte[][] strings) =>
            strings.All(bytes => Utf8.IsValid(bytes)) ? Array.ConvertAll(strings, Encoding.UTF8.GetString) : strings;

        static Array Numbers(TF_DataType dtype, byte[] data)
        {
            var numbers = Array.CreateInstance(dtype.as_system_dtype(), data.Length / dtype.get_datatype_size());
            data.CopyTo(BytesOf(numbers, data.Length));
            return numbers;
        }
    }
}

sealed record Attr(string Kind, JsonElement Value)
{
    object? plain;

    public T As<T>() => Value.Deserialize<T>(Protocol.Json)!;

    /// <summary>As the object API takes it. It is decoded once, however often it is timed.</summary>
    public object Plain(Worker worker) => plain ??= Kind switch
    {
        "bool" => As<bool>(),
        "int" => As<long>(),
        "float" => Float(Value),
        "string" => Text(As<byte[]>()),
        "type" => Dtypes.Parse(As<string>()),
        "shape" => ShapeOf(As<long[]?>()),
        "tensor" => As<HostArray>(),
        "func" => FunctionName(Functions(worker)[0]),
        "list(int)" => Array.ConvertAll(As<long[]>(), Ops.Int),
        "list(float)" => Array.ConvertAll(As<JsonElement[]>(), Float),
        "list(string)" => Array.ConvertAll(As<byte[][]>(), Text),
        "list(type)" => Array.ConvertAll(As<string[]>(), Dtypes.Parse),
        "list(shape)" => Array.ConvertAll(As<long[]?[]>(), ShapeOf),
        "list(func)" => Array.ConvertAll(Functions(worker), FunctionName),
        _ => throw Worker.Lacks($"{Kind} attributes"),
    };

    public SafeFuncGraphHandle[] Functions(Worker worker) =>
        Kind is "func" or "list(func)" ? Array.ConvertAll(As<Names>().Numbers, worker.At<SafeFuncGraphHandle>) : [];

    /// <summary>For the kinds that c_api sets only as a message.</summary>
    public byte[] Message(Worker worker) => (Kind switch
    {
        "int" => new AttrValue { I = As<long>() },
        "float" => new AttrValue { F = Float(Value) },
        "func" => new AttrValue { Func = new() { Name = (string)Plain(worker) } },
        "list(bool)" => new AttrValue { List = new() { B = { As<bool[]>() } } },
        "list(int)" => new AttrValue { List = new() { I = { As<long[]>() } } },
        "list(float)" => new AttrValue { List = new() { F = { (float[])Plain(worker) } } },
        "list(type)" => new AttrValue { List = new() { Type = { As<string[]>().Select(n => (DataType)Dtypes.Parse(n)) } } },
        "list(shape)" => new AttrValue { List = new() { Shape = { ((Shape[])Plain(worker)).Select(s => s.as_proto()) } } },
        _ => throw Worker.Lacks($"{Kind} attributes"),
    }).ToByteArray();

    public static Shape ShapeOf(long[]? dims) => dims is null ? Shape.Null : new Shape(dims);

    public static string FunctionName(SafeFuncGraphHandle function) => c_api.StringPiece(c_api.TF_FunctionName(function));

    static string Text(byte[] bytes) =>
        Utf8.IsValid(bytes) ? Encoding.UTF8.GetString(bytes) : throw Worker.Lacks("attributes that are not text");

    static float Float(JsonElement value) =>
        float.Parse($"{value}".Replace("inf", "Infinity"), System.Globalization.CultureInfo.InvariantCulture);
}
