using System.Reflection;
using System.Text.Json;
using System.Text.Json.Serialization;
using Google.Protobuf;

sealed record Request(long Id, string Verb, int On, Args Args);

sealed record Error(string Message, int? Code);

sealed record Reply(long Id, object? Result = null, Error? Error = null, string? Unsupported = null, string? Fault = null)
{
    public static Reply To(long id, Exception raised) => raised switch
    {
        // The binding calls its gradient functions by reflection.
        TargetInvocationException { InnerException: { } inner } => To(id, inner),
        _ when raised.Message.Split("gradientFunctions not find op_name: ") is ["", var op] => To(id, Worker.Lacks($"gradient for {op}")),
        _ when raised.Message.StartsWith("make_tensor_proto Not Implemented") => new(id, Unsupported: raised.Message),
        NotSupportedException => new(id, Unsupported: raised.Message),
        NotImplementedException => new(id, Unsupported: $"not implemented in {raised.TargetSite?.Name}"),
        InvalidArgumentError => new(id, Error: new(raised.Message, (int)TF_Code.TF_INVALID_ARGUMENT)),
        OutOfRangeError => new(id, Error: new(raised.Message, (int)TF_Code.TF_OUT_OF_RANGE)),
        TensorflowException or ObjectDisposedException or InvalidProtocolBufferException
            or ArgumentException and not (ArgumentNullException or ArgumentOutOfRangeException) => new(id, Error: new(raised.Message, null)),
        _ => new(id, Fault: $"{raised.GetType().Name} in {raised.TargetSite?.Name}: {raised.Message}"),
    };

    /// <summary>What two answers to one request must share. An error's wording may vary.</summary>
    public string Gist() => Protocol.Encode(Error is null ? this : this with { Error = Error with { Message = "" } });
}

sealed record Setup(string? Plugin);

/// <summary>Every verb's arguments, so that a request is wholly decoded before it is timed.</summary>
sealed record Args(
    Setup Setup, Request[] Script, int Objects, int Rounds, int Threads, bool Collect, int Number, int[] Numbers,
    HostArray Array, HostArray Vector, HostArray Tail, long Zeros, long Start, int Copies, string Dtype, long[]? Shape, int Axis,
    int Tensor, int Function, int Session, string Signature, int Misalignment, Names Watched,
    byte[] Config, bool Asynchronous, bool? SoftPlacement, string? Policy, string Folder, string[] Tags,
    string Op, string Name, string Device, Names[] Inputs, Names Outputs, Dictionary<string, Attr> Attrs,
    string[] ControlInputs, string[] ColocateWith, string Operation, string Output, string[]? OutputNames,
    byte[] GraphDef, string Prefix, Dictionary<string, string>? InputMap, Dictionary<string, string>? ControlMap,
    string[] ReturnOutputs, string[] ReturnOperations, Names Ys, Names Xs, Names? Seeds,
    string[] Fetches, Dictionary<string, int>? Feeds, string[] Targets, byte[] Options, int Times,
    string Test, string Step, string X, string Limit, string By, string Predicate, string Then, string Otherwise);

/// <summary>One name, number or flag, or a list of them.</summary>
[JsonConverter(typeof(Converter))]
sealed record Names(string[] Items, bool IsList)
{
    public int[] Numbers { get; } = [.. Items.Select(item => int.TryParse(item, out var number) ? number : -1)];

    public bool Flag => bool.Parse(Items[0]);

    sealed class Converter : JsonConverter<Names>
    {
        public override Names Read(ref Utf8JsonReader reader, Type type, JsonSerializerOptions options) =>
            JsonElement.ParseValue(ref reader) switch
            {
                { ValueKind: JsonValueKind.Array } list => new([.. list.EnumerateArray().Select(item => $"{item}")], true),
                var one => new([$"{one}"], false),
            };

        public override void Write(Utf8JsonWriter writer, Names value, JsonSerializerOptions options) =>
            throw new InvalidOperationException();
    }
}

static class Protocol
{
    public static readonly JsonSerializerOptions Json = new()
    {
        PropertyNamingPolicy = JsonNamingPolicy.SnakeCaseLower,
        DefaultIgnoreCondition = JsonIgnoreCondition.WhenWritingNull,
        NumberHandling = JsonNumberHandling.AllowNamedFloatingPointLiterals,
    };

    public static string Encode(Reply reply) => JsonSerializer.Serialize(reply, Json);

    static void Main()
    {
        var worker = new Worker([null, null]);
        using var output = Console.OpenStandardOutput();
        while (Console.ReadLine() is { } line)
        {
            var reply = worker.AnswerNext(JsonSerializer.Deserialize<Request>(line, Json)!);
            output.Write(System.Text.Encoding.UTF8.GetBytes($"@tfparity {Encode(reply)}\n"));
        }
    }
}
