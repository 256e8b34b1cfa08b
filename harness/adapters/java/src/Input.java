package tfparity;

import com.google.gson.JsonElement;
import java.util.List;
import java.util.function.Function;
import org.tensorflow.Output;

/** An op's input: one handle's number or output's name, or a list of them. */
record Input(List<JsonElement> items, boolean isList) {
  static Input fromWire(JsonElement wire) {
    boolean isList = wire.isJsonArray();
    return new Input(isList ? wire.getAsJsonArray().asList() : List.of(wire), isList);
  }

  /** An Output, or a List of them. */
  Object resolve(Function<JsonElement, Output<?>> output) {
    return isList ? items.stream().map(output).toList() : output.apply(items.get(0));
  }
}
