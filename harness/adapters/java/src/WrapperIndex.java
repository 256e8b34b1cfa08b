package tfparity;

import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.util.Properties;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.tensorflow.op.annotation.OpMetadata;

/** Finds each op's generated class. The build runs this, so that no worker has to load them all. */
public final class WrapperIndex {
  private WrapperIndex() {}

  public static void main(String[] arguments)
      throws IOException, ClassNotFoundException, URISyntaxException {
    var classes = new Properties();
    var place = OpMetadata.class.getProtectionDomain().getCodeSource().getLocation();
    try (var jar = new JarFile(new File(place.toURI()))) {
      for (String file : jar.stream().map(JarEntry::getName).sorted().toList()) {
        if (file.matches("org/tensorflow/op/[\\w/]+\\.class")) {
          String name = file.replace(".class", "").replace('/', '.');
          var loader = OpMetadata.class.getClassLoader();
          var metadata = Class.forName(name, false, loader).getAnnotation(OpMetadata.class);
          if (metadata != null) {
            classes.putIfAbsent(metadata.opType(), name); // a few have an alias too
          }
        }
      }
    }
    classes.store(System.out, null);
  }
}
