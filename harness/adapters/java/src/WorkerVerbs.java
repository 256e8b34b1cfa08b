package tfparity;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Phaser;
import java.util.stream.Stream;
import org.tensorflow.TensorFlow;

/** The adapter's process. */
final class WorkerVerbs {
  record Setup(String library, String plugin) {}

  private static final int MAX_REPLIES = 1000;
  private static final String CAPABILITIES =
      """
      tensors handles eager graph ops wrappers introspection getters import control-flow gradients
      saved-model model-contents run-options functions memory threads hand-over timing error-codes
      """;

  private boolean switchesThread;

  public Map<String, Object> hello(Setup setup) throws Throwable {
    if (setup.plugin() != null) {
      throw new Unsupported("TensorFlow Java cannot load a PluggableDevice");
    }
    System.load(setup.library()); // the binding's JNI library then finds it by its soname
    return Map.of(
        "protocol", 1,
        "binding", "tensorflow-java",
        "version", bindingVersion(),
        "library_version", TensorFlow.version(),
        "capabilities", CAPABILITIES.split("\\s+"),
        "pid", ProcessHandle.current().pid(),
        "must_close", List.of("context", "graph", "session", "function"),
        "closes_children", List.of("context"));
  }

  private static String bindingVersion() throws IOException {
    var properties = new Properties();
    String name = "/META-INF/maven/org.tensorflow/tensorflow-core-api/pom.properties";
    try (var file = TensorFlow.class.getResourceAsStream(name)) {
      properties.load(file);
    }
    return properties.getProperty("version");
  }

  public void ping() {}

  public void reset(Table table) throws Throwable {
    Collector.stopInBackground();
    Collector.awaitDeallocations(); // one that crashes does so in its own case
    table.reset();
  }

  public void collect() {
    Collector.collect();
  }

  public void forget(Table table, int number) {
    table.at(number, Remote.class).forget();
  }

  public void giveUp(Table table, List<Integer> numbers) {
    numbers.forEach(number -> table.at(number, Remote.class).giveUp());
    Collector.startInBackground();
  }

  public void switchThread() {
    switchesThread = true;
  }

  boolean takeThreadSwitch() {
    boolean switches = switchesThread;
    switchesThread = false;
    return switches;
  }

  public List<Reply> repeat(
      Table table, List<Request> script, int objects, int rounds, int threads, boolean collect)
      throws Throwable {
    var distinct = new ConcurrentHashMap<Object, Reply>();
    Runnable play =
        () -> {
          for (int round = 0; round < rounds; round++) {
            Table own = table.first(objects);
            for (Request request : script) {
              Reply reply = Reply.to(request, own);
              if (distinct.size() < MAX_REPLIES) {
                distinct.putIfAbsent(reply.essentials(), reply);
              }
              if (collect) {
                Collector.collect();
              }
            }
          }
        };
    if (threads == 1) {
      play.run(); // a thread's own memory would show in the C heap
    } else {
      onNewThreads(threads, play);
    }
    return distinct.values().stream().limit(MAX_REPLIES).toList();
  }

  public double time(Table table, List<Request> script, int objects, int rounds) throws Throwable {
    List<Call> calls = script.stream().map(Call::of).toList();
    long start = System.nanoTime();
    for (int round = 0; round < rounds; round++) {
      Table own = table.first(objects);
      for (Call call : calls) {
        call.run(own);
      }
    }
    return (System.nanoTime() - start) / 1e9;
  }

  /** They start together, and have all ended when this returns. */
  static void onNewThreads(int count, Runnable work) throws InterruptedException {
    var start = new Phaser(count);
    Runnable together =
        () -> {
          start.arriveAndAwaitAdvance();
          work.run();
        };
    List<Thread> threads = Stream.generate(() -> new Thread(together)).limit(count).toList();
    threads.forEach(Thread::start);
    for (Thread thread : threads) {
      thread.join();
    }
  }
}
