import com.google.protobuf.TextFormat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import org.tensorflow.EagerSession;
import org.tensorflow.Graph;
import org.tensorflow.OperationAttributeInspector;
import org.tensorflow.OperationBuilder;
import org.tensorflow.SavedModelBundle;
import org.tensorflow.Session;
import org.tensorflow.Tensor;
import org.tensorflow.exceptions.TensorFlowException;
import org.tensorflow.ndarray.Shape;
import org.tensorflow.ndarray.index.Indices;
import org.tensorflow.op.Ops;
import org.tensorflow.proto.GraphDef;
import org.tensorflow.proto.NodeDef;
import org.tensorflow.proto.SavedModel;
import org.tensorflow.types.TFloat32;
import org.tensorflow.types.TInt32;

/** Each public method shows one fault of TensorFlow Java. Give its name as the argument. */
public final class Faults {
  private Faults() {}

  public static void main(String[] arguments) throws ReflectiveOperationException {
    Faults.class.getMethod(arguments[0]).invoke(null);
  }

  public static void eagerStringList() {
    try (var session = EagerSession.create()) {
      var tf = Ops.create(session);
      var fields = List.of("seconds", "nanos");
      tf.decodeProto(
          tf.constant(""), "google.protobuf.Duration", fields, List.of(TInt32.class, TInt32.class));
    }
  }

  public static void shapeList() {
    Shape[] shapes = {Shape.of(2, 3), Shape.unknown(), Shape.of(4, 5)};
    var stored = attributes(op -> op.setAttr("_a", shapes)).getAttrShapeList("_a");
    System.out.println(Arrays.toString(shapes) + " is stored as " + Arrays.toString(stored));
  }

  public static void emptyString() {
    String read = attributes(op -> op.setAttr("_a", "")).getAttrString("_a");
    System.out.println("the empty string is read with length " + read.length());
  }

  public static void binaryString() {
    String read = attributes(op -> op.setAttr("_a", new byte[] {-1})).getAttrString("_a");
    System.out.printf("the byte FF is read as U+%04X%n", read.codePointAt(0));
  }

  public static void emptyShapeList() {
    attributes(op -> op.setAttr("_a", new Shape[0])).getAttrShapeList("_a");
  }

  public static void shapeOfAnInt() {
    Shape read = attributes(op -> op.setAttr("_a", 5)).getAttrShape("_a");
    System.out.println("the int 5 is read as a shape of unknown rank: " + read.isUnknown());
  }

  public static void builderDevice() {
    try (var graph = new Graph()) {
      var op = graph.opBuilder("NoOp", "op", graph.baseScope()).setDevice("/device:CPU:0").build();
      System.out.println("the device is '" + op.device() + "'");
    }
  }

  public static void closedTensor() {
    var tensor = TFloat32.vectorOf(1, 2, 3, 4);
    tensor.close();
    System.out.println("1.0 is read as " + tensor.getFloat(0));
  }

  public static void closedSession() {
    var session = EagerSession.create();
    var result = Ops.create(session).constant(new float[] {1, 2, 3, 4});
    result.asTensor();
    session.close();
    System.out.println("1.0 is read as " + result.asTensor().getFloat(0));
  }

  public static void collectedTensor() throws InterruptedException {
    var view = TFloat32.vectorOf(1, 2, 3, 4).slice(Indices.all());
    System.gc();
    Thread.sleep(1000);
    System.out.println("1.0 is read as " + view.getFloat(0));
  }

  public static void countOverflow() {
    Tensor.of(TFloat32.class, Shape.of(1L << 40, 1L << 40));
  }

  public static void fetchTwice() {
    try (var graph = new Graph();
        var session = new Session(graph)) {
      var one = Ops.create(graph).constant(1);
      session.runner().fetch(one).fetch(one).run().close();
    }
  }

  public static void emptyMetadata() {
    try (var graph = new Graph();
        var session = new Session(graph)) {
      session.runner().fetch(Ops.create(graph).constant(1)).runAndFetchMetadata().close();
    }
  }

  public static void failedLoad() {
    for (int n = 0; n < 100; n++) {
      try {
        SavedModelBundle.load("no such folder").close();
      } catch (TensorFlowException expected) {
        // `tfparity watch` counts the graphs that are left.
      }
    }
  }

  public static void unknownRank() throws IOException {
    try (var model = modelWithInput("name: 'x:0' tensor_shape { unknown_rank: true }")) {
      var shape = model.function("s").signature().getInputs().get("in").shape;
      System.out.println("an unknown rank is read as rank " + shape.numDimensions());
    }
  }

  public static void sparseInput() throws IOException {
    modelWithInput(
            "coo_sparse { values_tensor_name: 'x:0' indices_tensor_name: 'x:0'"
                + " dense_shape_tensor_name: 'x:0' }")
        .close();
  }

  public static void slowImport() {
    for (int length : new int[] {1, 10000, 20000, 40000}) { // the first warms up
      try (var graph = new Graph()) {
        var node = NodeDef.newBuilder().setOp("NoOp").setName("x".repeat(length));
        long start = System.nanoTime();
        graph.importGraphDef(GraphDef.newBuilder().addNode(node).build());
        System.out.println(
            length + " letters take " + (System.nanoTime() - start) / 1000000 + " ms");
      }
    }
  }

  /** Of a NoOp, in a graph that stays open. */
  private static OperationAttributeInspector attributes(UnaryOperator<OperationBuilder> set) {
    var graph = new Graph();
    set.apply(graph.opBuilder("NoOp", "op", graph.baseScope())).build();
    return graph.operation("op").attributes();
  }

  private static SavedModelBundle modelWithInput(String tensorInfo) throws IOException {
    String text =
        """
        meta_graphs {
          meta_info_def { tags: 'serve' }
          graph_def {
            node { name: 'x' op: 'Placeholder' attr { key: 'dtype' value { type: DT_INT64 } } }
            versions { producer: 1000 }
          }
          signature_def { key: 's' value { inputs { key: 'in' value { dtype: DT_INT64 %s } } } }
        }
        """;
    Path folder = Files.createTempDirectory("model");
    Path file = folder.resolve("saved_model.pb");
    try {
      Files.write(
          file, TextFormat.parse(text.formatted(tensorInfo), SavedModel.class).toByteArray());
      return SavedModelBundle.load(folder.toString());
    } finally {
      Files.delete(file);
      Files.delete(folder);
    }
  }
}
