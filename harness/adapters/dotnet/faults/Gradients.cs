using Tensorflow.NumPy;

// Faults of the gradients that the binding has written itself.
static partial class Faults
{
    // 4 6 4 6, not 3 3 7 7
    public static object TransposedMatMul()
    {
        var b = tf.constant(new float[,] { { 1, 2 }, { 3, 4 } });
        return OnTape(tf.ones((2, 2)), a => tf.matmul(a, b, transpose_a: true));
    }

    // 4 6 4 6, not 3 3 7 7: BatchMatMul has its own copy of that mistake.
    public static object AdjointBatchMatMul()
    {
        var b = tf.constant(new float[,,] { { { 1, 2 }, { 3, 4 } } });
        return OnTape(tf.ones((1, 2, 2)), a => tf.batch_matmul(a, b, adj_x: true));
    }

    // (2, 3), not (1, 3): two unknown dimensions are taken to be equal, so the broadcast is not summed.
    public static object UnknownBatchGradient()
    {
        using var session = new Session(new Graph().as_default());
        var (x, row) = (tf.placeholder(tf.float32, (-1, 3)), tf.placeholder(tf.float32, (-1, 3)));
        var gradient = tf.gradients(tf.multiply(x, row), row)[0];
        return session.run(gradient, (x, np.ones((2, 3), tf.float32)), (row, np.ones((1, 3), tf.float32))).shape;
    }

    // null, as if the result did not depend on it.
    public static object GatherGradient() => OnTape(tf.ones((2, 2)), x => tf.gather(x, tf.constant(new[] { 1 }), axis: 1));

    // The gradients lack the one of the first input, and so are each a place too early: a filter of (1, 1, 1, 1) gets (1, 2, 2, 1).
    public static object ShiftedGradients() => OnTape(tf.ones((1, 1, 1, 1)), filter =>
        gen_nn_ops.conv2d_backprop_input(tf.constant(new[] { 1, 2, 2, 1 }), filter, tf.ones((1, 2, 2, 1)), [1, 1, 1, 1], "SAME"));

    // null, for the same reason.
    public static object ShiftedSliceGradient() => OnTape(tf.ones(1), dy =>
        gen_array_ops.strided_slice_grad(tf.constant(new[] { 2 }), tf.constant(new[] { 0 }), tf.constant(new[] { 1 }), tf.constant(new[] { 1 }), dy));

    // The shapes [0] and [3] must be equal: the op's empty outputs are taken for the gradients of the mean and the variance.
    public static object BatchNormGradient()
    {
        new Graph().as_default();
        var (x, ones) = (tf.placeholder(tf.float32, (1, 2, 2, 3)), tf.ones(3));
        return tf.gradients(gen_nn_ops.fused_batch_norm_v3(x, ones, ones, ones, ones, exponential_avg_factor: 0.5f)[0], x);
    }

    // The ranks must be equal: Tensor.set_shape takes a Shape for a tensor, and sets the shape of that.
    public static object TileGradient()
    {
        new Graph().as_default();
        var x = tf.placeholder(tf.float32, (2, 3));
        return tf.gradients(tf.tile(x, tf.constant(new[] { 2, 1 })), x);
    }

    // InvalidCastException: a tape records only the attributes that were given, and Pack's gradient reads axis.
    public static object RecordedDefaults() => Try(() => OnTape(tf.constant(1f), x => Run("Pack", new { }, [new[] { x }])));

    static object OnTape(Tensor x, Func<Tensor, Tensor> function)
    {
        using var tape = tf.GradientTape();
        tape.watch(x);
        return tape.gradient(function(x), x) is { } gradient ? $"{gradient.shape} {string.Join(' ', gradient.ToArray<float>())}" : "null";
    }
}
