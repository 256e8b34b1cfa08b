package tfparity;

import org.tensorflow.ndarray.Shape;
import org.tensorflow.ndarray.Shaped;

/** What tensors and handles share. */
abstract class ShapedVerbs<T extends Shaped> extends Remote<T> {
  ShapedVerbs(T value) {
    super(value);
  }

  public Shape shape() {
    return get().shape();
  }

  public int rank() {
    return get().rank();
  }

  public long dim(int axis) throws IndexOutOfBoundsException {
    return get().shape().get(axis);
  }
}
