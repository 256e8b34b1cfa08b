.DELETE_ON_ERROR:

JNI = org/tensorflow/internal/c_api/linux-x86_64/libjnitensorflow.so
# The binding's jars name annotations that they do not ship, which is all that `classfile` finds.
JAVAC = javac -encoding UTF-8 -Xlint:all,-classfile -Werror -cp 'target/jars/lib/*'
FORMAT = java -jar target/jars/google-java-format-all-deps.jar

target/classes/wrappers.properties: $(wildcard src/*.java) target/jars/$(JNI) Makefile
	rm -rf target/classes
	$(JAVAC) -parameters -d target/classes src/*.java
	java -cp 'target/classes:target/jars/lib/*' tfparity.WrapperIndex > $@

target/jars/$(JNI): pom.xml
	rm -rf target/jars
	mvn --batch-mode --quiet validate
	cd target/jars && jar xf tensorflow-core-native-linux-x86_64.jar $(JNI)
	touch $@

.PHONY: lint format
lint: target/jars/$(JNI)
	$(JAVAC) -d target/faults faults/*.java
	$(FORMAT) --dry-run --set-exit-if-changed src/*.java faults/*.java

format: target/jars/$(JNI)
	$(FORMAT) --replace src/*.java faults/*.java
