package tfparity;

import org.tensorflow.Tensor;
import org.tensorflow.proto.DataType;

/** A tensor in host memory. */
final class TensorVerbs extends ShapedVerbs<Tensor> {
  TensorVerbs(Tensor tensor) {
    super(tensor);
  }

  public DataType dtype() {
    return get().dataType();
  }

  public long size() {
    return get().size();
  }

  public long byteSize() {
    return get().numBytes();
  }

  public HostArray numpy() {
    return HostArray.read(get());
  }
}
