package tfparity;

import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.tensorflow.DeviceSpec;
import org.tensorflow.Operation;
import org.tensorflow.OperationBuilder;
import org.tensorflow.Output;

/** Builds an operation by its op's name, in a graph or eagerly. */
final class Operations {
  private static final Pattern DEVICE =
      Pattern.compile(
          "(/job:(?<job>\\w+))?(/replica:(?<replica>\\d+))?(/task:(?<task>\\d+))?"
              + "(/device:(?<type>CPU|GPU|TPU|CUSTOM):(?<index>\\d+))?");

  private Operations() {}

  /** Each input is an Output, or a List of them. */
  static Operation build(
      OperationBuilder builder, List<Object> inputs, Map<String, Attr> attrs, Table table) {
    for (Object input : inputs) {
      if (input instanceof List<?> list) {
        builder.addInputList(list.toArray(new Output<?>[0]));
      } else {
        builder.addInput((Output<?>) input);
      }
    }
    try (var values = new AttrValues(table)) {
      attrs.forEach((name, attr) -> values.set(builder, name, attr));
      return builder.build();
    }
  }

  static List<Output<?>> outputsOf(Operation operation) {
    return List.of(operation.outputList(0, operation.numOutputs()));
  }

  /** A scope takes a device only in parts. */
  static DeviceSpec device(String name) {
    var parts = DEVICE.matcher(name);
    if (!parts.matches()) {
      throw new Unsupported("a DeviceSpec cannot spell this name");
    }
    String type = parts.group("type");
    return DeviceSpec.newBuilder()
        .job(parts.group("job"))
        .replica(number(parts.group("replica")))
        .task(number(parts.group("task")))
        .deviceType(type == null ? null : DeviceSpec.DeviceType.valueOf(type))
        .deviceIndex(number(parts.group("index")))
        .build();
  }

  private static Integer number(String digits) {
    return digits == null ? null : Integer.valueOf(digits);
  }
}
