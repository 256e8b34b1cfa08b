package tfparity;

import com.google.protobuf.InvalidProtocolBufferException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.tensorflow.Result;
import org.tensorflow.SavedModelBundle;
import org.tensorflow.Session;
import org.tensorflow.proto.RunOptions;

/** A Session, or a SavedModelBundle with its own. */
final class SessionVerbs extends Remote<AutoCloseable> {
  SessionVerbs(AutoCloseable sessionOrModel) {
    super(sessionOrModel);
  }

  public List<TensorVerbs> run(
      Table table, List<String> fetches, Map<String, Integer> feeds, List<String> targets)
      throws IndexOutOfBoundsException {
    return tensors(runner(table, fetches, feeds, targets).run());
  }

  public List<TensorVerbs> runWithOptions(
      Table table,
      byte[] options,
      List<String> fetches,
      Map<String, Integer> feeds,
      List<String> targets)
      throws InvalidProtocolBufferException {
    var runner = runner(table, fetches, feeds, targets);
    return tensors(runner.setOptions(RunOptions.parseFrom(options)).run());
  }

  public void runTwice(Table table, List<String> fetches, Map<String, Integer> feeds) {
    var runner = runner(table, fetches, feeds, List.of());
    runner.run().close();
    runner.run().close();
  }

  public byte[] runMetadata(
      Table table, byte[] options, List<String> fetches, Map<String, Integer> feeds, int times)
      throws InvalidProtocolBufferException {
    var runner = runner(table, fetches, feeds, List.of()).setOptions(RunOptions.parseFrom(options));
    for (int run = 1; run < times; run++) {
      runner.runAndFetchMetadata().close();
    }
    try (Result result = runner.runAndFetchMetadata()) {
      return result.getMetadata().orElseThrow().toByteArray();
    }
  }

  private Session.Runner runner(
      Table table, List<String> fetches, Map<String, Integer> feeds, List<String> targets) {
    var held = get();
    var runner =
        (held instanceof SavedModelBundle model ? model.session() : (Session) held).runner();
    if (feeds != null) {
      feeds.forEach((name, number) -> runner.feed(name, table.at(number, TensorVerbs.class).get()));
    }
    fetches.forEach(runner::fetch);
    targets.forEach(runner::addTarget);
    return runner;
  }

  /** Closing each of them is all that closing the result does. */
  private static List<TensorVerbs> tensors(Result result) {
    return IntStream.range(0, result.size()).mapToObj(result::get).map(TensorVerbs::new).toList();
  }
}
