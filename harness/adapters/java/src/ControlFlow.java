package tfparity;

import java.util.List;
import org.tensorflow.ConcreteFunction;
import org.tensorflow.ExecutionEnvironment;
import org.tensorflow.Graph;
import org.tensorflow.Operand;
import org.tensorflow.Output;
import org.tensorflow.Signature;
import org.tensorflow.op.Ops;

/** Loops and branches, with the binding's own builders. */
final class ControlFlow {
  private ControlFlow() {}

  /** The variables are x, limit and by. */
  static Output<?>[] whileLoop(
      Graph graph, String test, String step, Output<?>[] variables, String name) {
    return graph.whileLoop(
        variables,
        (condition, in, out) -> out[0] = apply(condition, test, in[0], in[1]),
        (body, in, out) -> {
          System.arraycopy(in, 0, out, 0, in.length);
          out[0] = apply(body, step, in[0], in[2]);
        },
        name);
  }

  static Output<?> cond(
      Graph graph, Output<?> predicate, String then, String otherwise, Output<?> x, String name) {
    try (var thenBranch = branch(then, x);
        var elseBranch = branch(otherwise, x)) {
      return Ops.create(graph)
          .withName(name)
          .ifOp(predicate, List.<Operand<?>>of(x), List.of(x.type()), thenBranch, elseBranch)
          .output()
          .get(0);
    }
  }

  private static ConcreteFunction branch(String op, Output<?> like) {
    return ConcreteFunction.create(
        tf -> {
          Output<?> x = tf.placeholder(like.type()).asOutput();
          return Signature.builder(op)
              .input("x", x)
              .output("y", apply(tf.scope().env(), op, x))
              .build();
        });
  }

  private static Output<?> apply(ExecutionEnvironment graph, String op, Output<?>... inputs) {
    var builder = graph.baseScope().opBuilder(op, op);
    List.of(inputs).forEach(builder::addInput);
    return builder.build().output(0);
  }
}
