package tfparity;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.reflect.Array;
import java.util.List;
import java.util.stream.IntStream;
import org.tensorflow.OperationAttributeInspector;
import org.tensorflow.RawTensor;
import org.tensorflow.Tensor;
import org.tensorflow.ndarray.buffer.ByteDataBuffer;
import org.tensorflow.proto.DataType;

/** Reads an attribute with the binding's getter for its kind. */
final class Getters {
  private Getters() {}

  static Attr get(OperationAttributeInspector attributes, String name, String kind) {
    return switch (kind) {
      case "bool" -> one(kind, attributes.getAttrBool(name));
      case "int" -> one(kind, attributes.getAttrInt(name));
      case "float" -> one(kind, attributes.getAttrFloat(name));
      case "string" -> one(kind, attributes.getAttrString(name));
      case "type" -> one(kind, attributes.getAttrType(name));
      case "shape" -> one(kind, attributes.getAttrShape(name));
      case "tensor" -> one(kind, attributes.getAttrTensor(name));
      case "list(bool)" -> list("bool", attributes.getAttrBoolList(name));
      case "list(int)" -> list("int", attributes.getAttrIntList(name));
      case "list(float)" -> list("float", attributes.getAttrFloatList(name));
      case "list(string)" -> list("string", attributes.getAttrStringList(name));
      case "list(type)" -> list("type", attributes.getAttrTypeList(name));
      case "list(shape)" -> list("shape", attributes.getAttrShapeList(name));
      case "list(tensor)" -> list("tensor", attributes.getAttrTensorList(name));
      default -> throw new Unsupported("there is no getter for a " + kind);
    };
  }

  private static Attr one(String kind, Object value) {
    return new Attr(kind, List.of(item(value)), false);
  }

  private static Attr list(String kind, Object array) {
    var items = IntStream.range(0, Array.getLength(array)).mapToObj(n -> item(Array.get(array, n)));
    return new Attr(kind, items.toList(), true);
  }

  private static Object item(Object value) {
    if (value instanceof RawTensor raw) {
      try (raw;
          var typed =
              Tensor.of(Dtypes.classesOf(raw.dataType()).tensor(), raw.shape(), data(raw))) {
        return HostArray.read(typed);
      }
    }
    return value instanceof String text ? text.getBytes(UTF_8) : value;
  }

  /** The getters give a RawTensor, which only the binding itself can give a type. */
  private static ByteDataBuffer data(RawTensor raw) {
    if (raw.dataType() == DataType.DT_STRING) {
      throw new Unsupported("a tensor attribute is a RawTensor, whose strings cannot be read");
    }
    return raw.data();
  }
}
