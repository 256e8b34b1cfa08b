package tfparity;

import com.google.protobuf.InvalidProtocolBufferException;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.tensorflow.EagerSession;
import org.tensorflow.EagerSession.DevicePlacementPolicy;
import org.tensorflow.Graph;
import org.tensorflow.SavedModelBundle;
import org.tensorflow.Signature;
import org.tensorflow.Signature.TensorDescription;
import org.tensorflow.Tensor;
import org.tensorflow.TensorFlow;
import org.tensorflow.ndarray.Shape;
import org.tensorflow.proto.ConfigProto;
import org.tensorflow.proto.DataType;

/** The binding itself. */
final class BindingVerbs {
  record TensorInfo(String name, DataType dtype, Shape shape) {
    TensorInfo(TensorDescription tensor) {
      this(tensor.name, tensor.dataType, tensor.shape);
    }
  }

  record SignatureInfo(
      Map<String, TensorInfo> inputs, Map<String, TensorInfo> outputs, String method) {
    SignatureInfo(Signature signature) {
      this(
          mapValues(signature.getInputs(), TensorInfo::new),
          mapValues(signature.getOutputs(), TensorInfo::new),
          Objects.requireNonNullElse(signature.methodName(), ""));
    }
  }

  public TensorVerbs tensor(HostArray array) {
    return new TensorVerbs(array.toTensor());
  }

  public TensorVerbs allocate(DataType dtype, Shape shape) {
    if (dtype == DataType.DT_STRING) {
      throw new Unsupported("a tensor of strings is made only from its values");
    }
    return new TensorVerbs(Tensor.of(Dtypes.classesOf(dtype).tensor(), shape));
  }

  public HeldVerbs hold(HostArray vector, int copies) {
    int length = vector.length();
    var held = HostArray.blank(vector.dtype(), Shape.of((long) length * copies));
    for (int copy = 0; copy < copies; copy++) {
      System.arraycopy(vector.elements(), 0, held.elements(), copy * length, length);
    }
    return new HeldVerbs(held);
  }

  public int read(Table table, int tensor) {
    return table.at(tensor, TensorVerbs.class).numpy().length();
  }

  public ContextVerbs context(byte[] config, boolean asynchronous, String policy)
      throws InvalidProtocolBufferException {
    var options = EagerSession.options().config(ConfigProto.parseFrom(config)).async(asynchronous);
    if (policy != null) {
      options.devicePlacementPolicy(DevicePlacementPolicy.valueOf(policy.toUpperCase(Locale.ROOT)));
    }
    return new ContextVerbs(options.build(), asynchronous);
  }

  public GraphVerbs graph() {
    return new GraphVerbs(new Graph());
  }

  public void loadOps(String path) throws UnsatisfiedLinkError {
    TensorFlow.loadLibrary(path);
  }

  public SessionVerbs loadSavedModel(String folder, String[] tags, byte[] config)
      throws InvalidProtocolBufferException {
    var loader = SavedModelBundle.loader(folder).withTags(tags);
    return new SessionVerbs(loader.withConfigProto(ConfigProto.parseFrom(config)).load());
  }

  public Map<String, String> signatureOutputs(Table table, int session, String signature) {
    var outputs = model(table, session).function(signature).signature().getOutputs();
    return mapValues(outputs, output -> output.name);
  }

  public Map<String, SignatureInfo> signatures(Table table, int session) {
    return model(table, session).signatures().stream()
        .filter(signature -> !signature.key().startsWith("__"))
        .collect(Collectors.toMap(Signature::key, SignatureInfo::new));
  }

  public GraphVerbs modelGraph(Table table, int session) {
    return new GraphVerbs(model(table, session).graph()) {
      @Override
      public void close() {
        forget(); // the model closes it
      }
    };
  }

  private static SavedModelBundle model(Table table, int session) {
    return (SavedModelBundle) table.at(session, SessionVerbs.class).get();
  }

  private static <A, B> Map<String, B> mapValues(Map<String, A> map, Function<A, B> change) {
    return map.keySet().stream().collect(Collectors.toMap(k -> k, k -> change.apply(map.get(k))));
  }
}
