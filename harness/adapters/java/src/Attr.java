package tfparity;

import com.google.gson.JsonElement;
import java.util.List;
import java.util.Map;
import org.tensorflow.ndarray.Shape;
import org.tensorflow.proto.DataType;

/** An attribute. `kind` is that of its items, of which it has one unless it is a list. */
record Attr(String kind, List<?> items, boolean isList) {
  record Wire(String kind, JsonElement value) {}

  private static final Map<String, Class<?>> ITEM_CLASSES =
      Map.of(
          "bool", Boolean.class,
          "int", Long.class,
          "float", Float.class,
          "string", byte[].class,
          "type", DataType.class,
          "shape", Shape.class,
          "tensor", HostArray.class,
          "func", Integer.class);

  static Attr fromWire(Wire wire) {
    String kind = wire.kind().replaceAll("^list\\(|\\)$", "");
    boolean isList = !kind.equals(wire.kind());
    var items = isList ? wire.value().getAsJsonArray().asList() : List.of(wire.value());
    return new Attr(kind, items.stream().map(item -> decode(kind, item)).toList(), isList);
  }

  private static Object decode(String kind, JsonElement item) {
    return item.isJsonNull() ? Shape.unknown() : Json.GSON.fromJson(item, ITEM_CLASSES.get(kind));
  }

  Wire toWire() {
    return isList
        ? new Wire("list(" + kind + ")", Json.GSON.toJsonTree(items))
        : new Wire(kind, Json.GSON.toJsonTree(items.get(0)));
  }
}
