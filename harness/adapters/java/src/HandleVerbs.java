package tfparity;

import org.tensorflow.Output;
import org.tensorflow.proto.DataType;

/** An output of an eager operation. It has no close: its session or the collector frees it. */
final class HandleVerbs extends ShapedVerbs<Output<?>> {
  HandleVerbs(Output<?> output) {
    super(output);
  }

  public DataType dtype() {
    return get().dataType();
  }

  public TensorVerbs resolve() {
    return new TensorVerbs(get().asTensor());
  }

  /** The tensor stays open, since the operation gives the same one to every caller. */
  public HostArray numpy() {
    return HostArray.read(get().asTensor());
  }
}
