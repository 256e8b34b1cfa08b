using Tensorflow.Operations;

// Faults of the generated wrappers, and of the code that they share.
static partial class Faults
{
    // [2, 2], not [1, 2]: a list that is an op's second input starts with its own second item.
    public static object SecondList() =>
        gen_array_ops.concat(tf.constant(0), new Tensors(tf.constant(new[] { 1 }), tf.constant(new[] { 2 }))).numpy();

    // A graph tensor, and no file.
    public static object MixedList()
    {
        var (path, values) = (Path.Combine(Path.GetTempPath(), Path.GetRandomFileName()), new Tensors(tf.constant(1), tf.constant(2f)));
        gen_io_ops.save(tf.constant(path), tf.constant(new[] { "a", "b" }), values);
        return $"{gen_array_ops.identity_n(values)[0].GetType()}; saved: {File.Exists(path)}";
    }

    // A graph tensor.
    public static object FloatList() => gen_math_ops.bucketize(tf.constant(new[] { 1f }), [0.5f]).GetType();

    // A graph tensor, and no file.
    public static object GraphOnly()
    {
        var path = Path.Combine(Path.GetTempPath(), Path.GetRandomFileName());
        tf.io.write_file(path, tf.constant("text"));
        return $"{tf.dynamic_stitch([tf.constant(0)], [tf.constant(1f)]).GetType()}; written: {File.Exists(path)}";
    }

    // "ab", not "a-b"; 0, not 7; and a vector of two passes as one of three.
    public static object DroppedAttributes()
    {
        var joined = gen_ops.string_join([tf.constant("a"), tf.constant("b")], "-");
        var outside = tf.image.crop_and_resize(
            tf.ones((1, 2, 2, 1)), tf.constant(new float[,] { { 2, 2, 3, 3 } }), tf.constant(new[] { 0 }), tf.constant(new[] { 1, 1 }), extrapolation_value: 7);
        return $"{joined.StringData(0)}; {outside.ToArray<float>()[0]}; {Try(() => tf.ensure_shape(tf.ones(2), new Shape(3)).shape)}";
    }

    // 1, not 2: the box is clipped.
    public static object DroppedClipping() => gen_image_ops.combined_non_max_suppression(
        tf.constant(new float[,,,] { { { { 0, 0, 2, 2 } } } }), tf.ones((1, 1, 1)), tf.constant(1), tf.constant(1), tf.constant(0.5f), tf.constant(0f),
        clip_boxes: false).Item1.ToArray<float>()[3];

    // IndexOutOfRangeException, although the condition holds.
    public static object EagerAssert() => Try(() => gen_logging_ops.assert(tf.constant(true), [tf.constant(1)]));

    // TypeError: the wrapper of Const cannot be used.
    public static object TensorAttribute()
    {
        new Graph().as_default();
        return Try(() => gen_array_ops._const(tensor_util.make_tensor_proto(1f), tf.float32));
    }

    // NullReferenceException, although Tout is optional.
    public static object NullOutputType()
    {
        new Graph().as_default();
        return Try(() => gen_ops.real(tf.placeholder(TF_DataType.TF_COMPLEX64)));
    }

    // ArgumentOutOfRangeException: an op may have no dense features.
    public static object EmptyList()
    {
        new Graph().as_default();
        return Try(() => gen_ops.parse_single_example(tf.constant(""), [], 0, [], [], [], []));
    }

    // True, where the op's default is false.
    public static object MergeRepeated()
    {
        new Graph().as_default();
        return gen_ctc_ops.ctc_greedy_decoder(tf.placeholder(tf.float32), tf.placeholder(tf.int32))[0].op.get_attr("merge_repeated");
    }
}
