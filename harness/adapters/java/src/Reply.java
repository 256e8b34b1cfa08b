package tfparity;

import com.google.gson.JsonElement;
import com.google.protobuf.InvalidProtocolBufferException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.tensorflow.exceptions.TFFailedPreconditionException;
import org.tensorflow.exceptions.TFInvalidArgumentException;
import org.tensorflow.exceptions.TFOutOfRangeException;
import org.tensorflow.exceptions.TFPermissionDeniedException;
import org.tensorflow.exceptions.TFResourceExhaustedException;
import org.tensorflow.exceptions.TFUnauthenticatedException;
import org.tensorflow.exceptions.TFUnimplementedException;
import org.tensorflow.exceptions.TensorFlowException;

/** A reply as it is on the wire, and which exception makes which kind of reply. */
record Reply(int id, JsonElement result, Refusal error, String unsupported, String fault) {
  record Refusal(String message, Integer code) {}

  /** Every other TF_Code is a plain TensorFlowException. */
  private static final Map<Class<?>, Integer> CODES =
      Map.of(
          TFInvalidArgumentException.class, 3,
          TFPermissionDeniedException.class, 7,
          TFResourceExhaustedException.class, 8,
          TFFailedPreconditionException.class, 9,
          TFOutOfRangeException.class, 11,
          TFUnimplementedException.class, 12,
          TFUnauthenticatedException.class, 16);

  private static final List<Class<?>> REFUSALS =
      List.of(
          TensorFlowException.class,
          TFUnimplementedException.class,
          IllegalArgumentException.class,
          IllegalStateException.class,
          InvalidProtocolBufferException.class);

  static Reply to(Request request, Table table) {
    Call call = null;
    try {
      call = Call.of(request);
      return new Reply(request.id(), Json.GSON.toJsonTree(call.run(table)), null, null, null);
    } catch (Throwable thrown) {
      return of(request.id(), thrown, call != null && call.declares(thrown));
    }
  }

  private static Reply of(int id, Throwable thrown, boolean isDeclared) {
    String message = String.valueOf(thrown.getMessage());
    boolean lacksDtype = message.startsWith("No tensor type has been registered");
    if (!lacksDtype && (isDeclared || REFUSALS.stream().anyMatch(c -> c.isInstance(thrown)))) {
      return new Reply(id, null, new Refusal(message, CODES.get(thrown.getClass())), null, null);
    }
    if (lacksDtype || thrown instanceof UnsupportedOperationException) {
      return new Reply(id, null, null, message, null);
    }
    thrown.printStackTrace();
    return new Reply(id, null, null, null, thrown.toString());
  }

  /** What two answers to one request must share. An error's wording may vary. */
  List<Object> essentials() {
    return Arrays.asList(
        id, result, error == null ? null : new Refusal("", error.code()), unsupported, fault);
  }
}
