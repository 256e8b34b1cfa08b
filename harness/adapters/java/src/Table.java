package tfparity;

import java.util.ArrayList;
import java.util.List;

/** The objects that the harness knows, by their numbers. */
final class Table {
  private static final int PERMANENT = 2;

  private final List<Object> objects;

  Table(Object... objects) {
    this.objects = new ArrayList<>(List.of(objects));
  }

  Table first(int count) {
    return new Table(objects.subList(0, count).toArray());
  }

  Object at(int number) {
    return objects.get(number);
  }

  <T> T at(int number, Class<T> kind) {
    return kind.cast(at(number));
  }

  /** A new number for one of the binding's objects. Any other value stays as it is. */
  Object numbered(Object value) {
    if (!(value instanceof Remote)) {
      return value;
    }
    objects.add(value);
    return objects.size() - 1;
  }

  void reset() {
    objects.subList(PERMANENT, objects.size()).clear();
  }
}
