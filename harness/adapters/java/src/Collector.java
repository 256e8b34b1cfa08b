package tfparity;

import java.lang.ref.Reference;
import java.lang.reflect.Method;
import java.util.concurrent.locks.LockSupport;
import org.bytedeco.javacpp.Pointer;

/** Collects garbage. JavaCPP then frees its native memory, on a thread of its own. */
final class Collector {
  private static final long PAUSE_NANOS = 100_000;
  private static final Method AWAIT_QUEUEING;
  private static final Thread DEALLOCATOR;

  private static volatile Thread background;

  static {
    try {
      AWAIT_QUEUEING = Reference.class.getDeclaredMethod("waitForReferenceProcessing");
      AWAIT_QUEUEING.setAccessible(true);
      var thread = Pointer.class.getDeclaredField("deallocatorThread");
      thread.setAccessible(true);
      DEALLOCATOR = (Thread) thread.get(null);
    } catch (ReflectiveOperationException missing) {
      throw new AssertionError(missing);
    }
  }

  private Collector() {}

  static void collect() {
    System.gc();
    awaitDeallocations();
  }

  /** Of what has been collected so far. */
  static void awaitDeallocations() {
    try {
      while ((boolean) AWAIT_QUEUEING.invoke(null) || isDeallocating()) {
        LockSupport.parkNanos(PAUSE_NANOS);
      }
    } catch (ReflectiveOperationException missing) {
      throw new AssertionError(missing);
    }
  }

  private static boolean isDeallocating() {
    return DEALLOCATOR.isAlive() && DEALLOCATOR.getState() != Thread.State.WAITING;
  }

  static void startInBackground() {
    if (background == null) {
      background = new Thread(Collector::collectUntilStopped);
      background.setDaemon(true);
      background.start();
    }
  }

  private static void collectUntilStopped() {
    while (background != null) {
      System.gc();
      LockSupport.parkNanos(50 * PAUSE_NANOS); // or the program would never run
    }
  }

  static void stopInBackground() throws InterruptedException {
    Thread stopping = background;
    background = null;
    if (stopping != null) {
      stopping.join();
    }
  }
}
