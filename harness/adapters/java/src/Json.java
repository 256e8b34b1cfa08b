package tfparity;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonDeserializer;
import com.google.gson.JsonElement;
import com.google.gson.JsonSerializer;
import java.util.Base64;
import java.util.function.Function;
import org.tensorflow.DeviceSpec;
import org.tensorflow.ndarray.Shape;
import org.tensorflow.proto.DataType;

/** The wire form of each type. */
final class Json {
  static final Gson GSON;

  static {
    var gson = new GsonBuilder().serializeNulls().disableHtmlEscaping();
    var encoder = Base64.getEncoder();
    map(gson, byte[].class, String.class, encoder::encodeToString, Base64.getDecoder()::decode);
    map(gson, DataType.class, String.class, Dtypes::nameOf, Dtypes::named);
    map(gson, Shape.class, long[].class, Shape::asArray, Shape::of);
    map(gson, Float.class, Object.class, Json::floatToWire, Json::floatFromWire);
    map(gson, HostArray.class, HostArray.Wire.class, HostArray::toWire, HostArray::fromWire);
    map(gson, Attr.class, Attr.Wire.class, Attr::toWire, Attr::fromWire);
    map(gson, Input.class, JsonElement.class, input -> null, Input::fromWire);
    map(gson, DeviceSpec.class, String.class, DeviceSpec::toString, Operations::device);
    GSON = gson.create();
  }

  private Json() {}

  private static <T, W> void map(
      GsonBuilder gson, Class<T> type, Class<W> wire, Function<T, W> to, Function<W, T> from) {
    JsonSerializer<T> writer = (value, declared, json) -> json.serialize(to.apply(value));
    JsonDeserializer<T> reader = (tree, declared, json) -> from.apply(json.deserialize(tree, wire));
    gson.registerTypeAdapter(type, writer).registerTypeAdapter(type, reader);
  }

  private static Object floatToWire(Float value) {
    if (Float.isFinite(value)) {
      return value.doubleValue();
    }
    return value.isNaN() ? "nan" : value > 0 ? "inf" : "-inf";
  }

  private static Float floatFromWire(Object wire) {
    if (wire instanceof Number number) {
      return number.floatValue();
    }
    return wire.equals("nan") ? Float.NaN : (wire.equals("inf") ? 1 : -1) * Float.POSITIVE_INFINITY;
  }
}
