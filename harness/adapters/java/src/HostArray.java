package tfparity;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Objects;
import org.tensorflow.Tensor;
import org.tensorflow.ndarray.NdArray;
import org.tensorflow.ndarray.Shape;
import org.tensorflow.ndarray.buffer.DataBuffer;
import org.tensorflow.ndarray.buffer.DataBuffers;
import org.tensorflow.proto.DataType;
import org.tensorflow.types.TString;
import org.tensorflow.types.annotation.TensorType;
import org.tensorflow.types.family.TType;

/** A shape and a flat Java array, such as a float[], between the wire and the binding's tensors. */
record HostArray(DataType dtype, Shape shape, Object elements) {
  record Wire(DataType dtype, Shape shape, byte[] data, byte[][] strings) {}

  static HostArray blank(DataType dtype, Shape shape) {
    Class<?> element = Dtypes.classesOf(dtype).element();
    return new HostArray(dtype, shape, Array.newInstance(element, Math.toIntExact(shape.size())));
  }

  static HostArray read(Tensor tensor) {
    var array = blank(tensor.dataType(), tensor.shape());
    elementsOf(tensor).copyTo(array.buffer());
    return array;
  }

  TType toTensor() {
    if (dtype == DataType.DT_STRING) {
      return TString.tensorOfBytes(shape, buffer());
    }
    // This is what each type's tensorOf(shape, buffer) does.
    return Tensor.of(
        Dtypes.classesOf(dtype).tensor(), shape, t -> elementsOf(t).copyFrom(buffer()));
  }

  int length() {
    return Array.getLength(elements);
  }

  @SuppressWarnings("unchecked")
  private static NdArray<Object> elementsOf(Tensor tensor) {
    Object typed = tensor instanceof TString strings ? strings.asBytes() : tensor;
    return (NdArray<Object>) typed;
  }

  @SuppressWarnings("unchecked")
  private <T> DataBuffer<T> buffer() {
    return (DataBuffer<T>)
        switch (dtype) {
          case DT_BOOL -> DataBuffers.of((boolean[]) elements, false, false);
          case DT_UINT8 -> DataBuffers.of((byte[]) elements, false, false);
          case DT_UINT16 -> DataBuffers.of((short[]) elements, false, false);
          case DT_INT32 -> DataBuffers.of((int[]) elements, false, false);
          case DT_INT64 -> DataBuffers.of((long[]) elements, false, false);
          case DT_DOUBLE -> DataBuffers.of((double[]) elements, false, false);
          case DT_STRING -> DataBuffers.of((byte[][]) elements, false, false);
          default -> DataBuffers.of((float[]) elements, false, false);
        };
  }

  static HostArray fromWire(Wire wire) {
    var array = blank(wire.dtype(), wire.shape());
    var data = littleEndian(Objects.requireNonNullElse(wire.data(), new byte[0]));
    Object elements = array.elements();
    for (int n = 0; n < array.length(); n++) {
      switch (wire.dtype()) {
        case DT_BOOL -> ((boolean[]) elements)[n] = data.get() != 0;
        case DT_UINT8 -> ((byte[]) elements)[n] = data.get();
        case DT_UINT16 -> ((short[]) elements)[n] = data.getShort();
        case DT_INT32 -> ((int[]) elements)[n] = data.getInt();
        case DT_INT64 -> ((long[]) elements)[n] = data.getLong();
        case DT_FLOAT -> ((float[]) elements)[n] = data.getFloat();
        case DT_DOUBLE -> ((double[]) elements)[n] = data.getDouble();
        case DT_STRING -> ((byte[][]) elements)[n] = wire.strings()[n];
        default -> ((float[]) elements)[n] = Halves.widen(wire.dtype(), data.getShort());
      }
    }
    return array;
  }

  Wire toWire() {
    if (elements instanceof byte[][] strings) {
      return new Wire(dtype, shape, new byte[0], strings);
    }
    int width = Dtypes.classesOf(dtype).tensor().getAnnotation(TensorType.class).byteSize();
    var data = littleEndian(new byte[length() * width]);
    for (int n = 0; data.hasRemaining(); n++) {
      switch (dtype) {
        case DT_BOOL -> data.put((byte) (((boolean[]) elements)[n] ? 1 : 0));
        case DT_UINT8 -> data.put(((byte[]) elements)[n]);
        case DT_UINT16 -> data.putShort(((short[]) elements)[n]);
        case DT_INT32 -> data.putInt(((int[]) elements)[n]);
        case DT_INT64 -> data.putLong(((long[]) elements)[n]);
        case DT_FLOAT -> data.putFloat(((float[]) elements)[n]);
        case DT_DOUBLE -> data.putDouble(((double[]) elements)[n]);
        default -> data.putShort(Halves.narrow(dtype, ((float[]) elements)[n]));
      }
    }
    return new Wire(dtype, shape, data.array(), new byte[0][]);
  }

  private static ByteBuffer littleEndian(byte[] bytes) {
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }
}
