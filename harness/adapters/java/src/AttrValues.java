package tfparity;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.tensorflow.ConcreteFunction;
import org.tensorflow.OperationBuilder;
import org.tensorflow.Tensor;
import org.tensorflow.ndarray.Shape;
import org.tensorflow.proto.DataType;

/** Gives one op's attributes as the binding takes them, and closes the tensors made for them. */
final class AttrValues implements AutoCloseable {
  private final Table table;
  private final List<Tensor> tensors = new ArrayList<>();

  AttrValues(Table table) {
    this.table = table;
  }

  void set(OperationBuilder builder, String name, Attr attr) {
    if (attr.isList()) {
      setList(builder, name, attr);
      return;
    }
    Object item = attr.items().get(0);
    switch (attr.kind()) {
      case "bool" -> builder.setAttr(name, (boolean) item);
      case "int" -> builder.setAttr(name, (long) item);
      case "float" -> builder.setAttr(name, (float) item);
      case "string" -> builder.setAttr(name, (byte[]) item);
      case "type" -> builder.setAttr(name, (DataType) item);
      case "shape" -> builder.setAttr(name, (Shape) item);
      case "tensor" -> builder.setAttr(name, (Tensor) valueOf(item));
      default -> builder.setAttr(name, (ConcreteFunction) valueOf(item));
    }
  }

  private void setList(OperationBuilder builder, String name, Attr attr) {
    switch (attr.kind()) {
      case "bool" -> builder.setAttr(name, array(attr, boolean[].class));
      case "int" -> builder.setAttr(name, array(attr, long[].class));
      case "float" -> builder.setAttr(name, array(attr, float[].class));
      case "string" -> builder.setAttr(name, array(attr, String[].class));
      case "type" -> builder.setAttr(name, array(attr, DataType[].class));
      case "shape" -> builder.setAttr(name, array(attr, Shape[].class));
      case "tensor" -> builder.setAttr(name, array(attr, Tensor[].class));
      default -> builder.setAttr(name, array(attr, ConcreteFunction[].class));
    }
  }

  private <T> T array(Attr attr, Class<T> type) {
    Object array = Array.newInstance(type.getComponentType(), attr.items().size());
    for (int n = 0; n < attr.items().size(); n++) {
      Array.set(array, n, valueOf(attr.items().get(n)));
    }
    return type.cast(array);
  }

  /** A wrapper takes a list as a List, and a dtype as its tensors' class. */
  Object forWrapper(Attr attr) {
    List<Object> values =
        attr.items().stream()
            .map(item -> item instanceof DataType t ? Dtypes.classesOf(t).tensor() : valueOf(item))
            .toList();
    return attr.isList() ? values : values.get(0);
  }

  private Object valueOf(Object item) {
    if (item instanceof HostArray array) {
      tensors.add(array.toTensor());
      return tensors.get(tensors.size() - 1);
    }
    if (item instanceof Integer number) {
      return table.at(number, FunctionVerbs.class).get();
    }
    return item instanceof byte[] bytes ? text(bytes) : item;
  }

  private static String text(byte[] bytes) {
    var text = new String(bytes, UTF_8);
    if (!Arrays.equals(text.getBytes(UTF_8), bytes)) {
      throw new Unsupported("the binding takes a String here, which holds only UTF-8");
    }
    return text;
  }

  @Override
  public void close() {
    tensors.forEach(Tensor::close);
  }
}
