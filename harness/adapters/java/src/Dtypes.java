package tfparity;

import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.tensorflow.proto.DataType;
import org.tensorflow.types.TBfloat16;
import org.tensorflow.types.TBool;
import org.tensorflow.types.TFloat16;
import org.tensorflow.types.TFloat32;
import org.tensorflow.types.TFloat64;
import org.tensorflow.types.TInt32;
import org.tensorflow.types.TInt64;
import org.tensorflow.types.TString;
import org.tensorflow.types.TUint16;
import org.tensorflow.types.TUint8;
import org.tensorflow.types.family.TType;

/** The dtypes' names, and the classes of those that the binding has tensors of. */
final class Dtypes {
  record Classes(Class<? extends TType> tensor, Class<?> element) {}

  private static final Map<DataType, Classes> CLASSES =
      Map.of(
          DataType.DT_BOOL, new Classes(TBool.class, boolean.class),
          DataType.DT_UINT8, new Classes(TUint8.class, byte.class),
          DataType.DT_UINT16, new Classes(TUint16.class, short.class),
          DataType.DT_INT32, new Classes(TInt32.class, int.class),
          DataType.DT_INT64, new Classes(TInt64.class, long.class),
          DataType.DT_HALF, new Classes(TFloat16.class, float.class),
          DataType.DT_BFLOAT16, new Classes(TBfloat16.class, float.class),
          DataType.DT_FLOAT, new Classes(TFloat32.class, float.class),
          DataType.DT_DOUBLE, new Classes(TFloat64.class, double.class),
          DataType.DT_STRING, new Classes(TString.class, byte[].class));

  private static final Map<String, DataType> BY_NAME =
      Arrays.stream(DataType.values()).collect(Collectors.toMap(Dtypes::nameOf, dtype -> dtype));

  private Dtypes() {}

  static Classes classesOf(DataType dtype) {
    Classes classes = CLASSES.get(dtype);
    if (classes == null) {
      throw new Unsupported("TensorFlow Java has no tensor type for " + nameOf(dtype));
    }
    return classes;
  }

  static String nameOf(DataType dtype) {
    String name = dtype.name().substring("DT_".length()).toLowerCase(Locale.ROOT);
    return name.replace("half", "float16")
        .replace("double", "float64")
        .replaceFirst("^float(?!\\d)", "float32");
  }

  static DataType named(String name) {
    if (!BY_NAME.containsKey(name)) {
      throw new Unsupported("TensorFlow Java has no DataType for " + name);
    }
    return BY_NAME.get(name);
  }
}
