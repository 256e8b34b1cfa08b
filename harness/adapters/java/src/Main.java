package tfparity;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;

/** The adapter for TensorFlow Java: answers each line of standard input. */
public final class Main {
  private static final OutputStream REPLIES = new FileOutputStream(FileDescriptor.out);

  private Main() {}

  public static void main(String[] arguments) throws IOException, InterruptedException {
    var worker = new WorkerVerbs();
    var table = new Table(worker, new BindingVerbs());
    var requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line; (line = requests.readLine()) != null; ) {
      var request = Json.GSON.fromJson(line, Request.class);
      Runnable answer = () -> send(Reply.to(request, table));
      if (worker.takeThreadSwitch()) {
        WorkerVerbs.onNewThreads(1, answer);
      } else {
        answer.run();
      }
    }
  }

  private static void send(Reply reply) {
    try {
      REPLIES.write(("@tfparity " + Json.GSON.toJson(reply) + "\n").getBytes(UTF_8));
    } catch (IOException harnessIsGone) {
      System.exit(1);
    }
  }
}
