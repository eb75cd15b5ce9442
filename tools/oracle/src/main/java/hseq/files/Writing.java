package hseq.files;

import hseq.Args;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Paths;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.ArrayFile;
import org.apache.hadoop.io.BloomMapFile;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.IOUtils;
import org.apache.hadoop.io.MapFile;
import org.apache.hadoop.io.SequenceFile;
import org.apache.hadoop.io.SequenceFile.Writer;
import org.apache.hadoop.io.SetFile;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionCodecFactory;

/** The verbs that write files, with Hadoop's own writers. */
public final class Writing {
  /** Appends whatever the key and value that it was opened with hold now. */
  public interface Append {
    void run() throws IOException;
  }

  public record Sink(Append append, Closeable writer) implements Closeable {
    @Override
    public void close() throws IOException {
      writer.close();
    }
  }

  public static void write(Args args) throws Exception {
    Writable key = Records.create(Class.forName(args.get("--key-class", null)), args.conf);
    Writable value = Records.create(Class.forName(args.get("--value-class", null)), args.conf);
    int syncEvery = args.number("--sync-every", Integer.MAX_VALUE);
    try (Sink sink = open(args, args.path(1), key, value)) {
      DataInputBuffer in = Raw.open(args.words.get(0));
      for (int count = 1; in.available() > 0; count++) {
        Raw.read(in, key);
        Raw.read(in, value);
        sink.append.run();
        if (count % syncEvery == 0) {
          ((Writer) sink.writer).sync();
        }
      }
    }
  }

  public static void convert(Args args) throws IOException {
    Path output = args.takeOutput();
    try (var records = new Records(args.files(), args.conf);
        Sink sink = open(args, output, records.key, records.value)) {
      while (records.next()) {
        sink.append.run();
      }
    }
  }

  /** For a folder without subfolders. */
  public static void pack(Args args) throws IOException {
    var name = new Text();
    var content = new BytesWritable();
    try (Sink sink = open(args, args.takeOutput(), name, content)) {
      for (FileStatus file : args.files()) {
        name.set(file.getPath().getName());
        content.setSize((int) file.getLen());
        try (var in = file.getPath().getFileSystem(args.conf).open(file.getPath())) {
          in.readFully(content.getBytes(), 0, content.getLength());
        }
        sink.append.run();
      }
    }
  }

  /** Into a local folder, and not through Hadoop, which without libhadoop runs chmod for each file. */
  public static void unpack(Args args) throws IOException {
    var folder = Files.createDirectory(Paths.get(args.takeOutput().toString()));
    try (var records = new Records(args.files(), args.conf)) {
      var content = (BytesWritable) records.value;
      while (records.next()) {
        try (var out = Files.newOutputStream(folder.resolve(records.key.toString()))) {
          out.write(content.getBytes(), 0, content.getLength());
        }
      }
    }
  }

  public static void compress(Args args) throws IOException {
    Path input = args.path(0);
    IOUtils.copyBytes(input.getFileSystem(args.conf).open(input), stream(args, args.path(1)), args.conf, true);
  }

  /** A new file, compressed if its extension names a codec. */
  public static OutputStream stream(Args args, Path path) throws IOException {
    CompressionCodec codec = new CompressionCodecFactory(args.conf).getCodec(path);
    OutputStream out = path.getFileSystem(args.conf).create(path);
    return codec == null ? out : codec.createOutputStream(out);
  }

  /** The kind of file that {@code --to} names. */
  public static Sink open(Args args, Path path, Writable key, Writable value) throws IOException {
    var compression = Writer.compression(args.layout(), args.codec());
    var valueClass = Writer.valueClass(value.getClass());
    String kind = args.get("--to", "seq");
    if (kind.equals("seq")) {
      Writer writer =
          SequenceFile.createWriter(
              args.conf,
              Writer.file(path),
              Writer.keyClass(key.getClass()),
              valueClass,
              compression,
              Writer.metadata(metadata(args)),
              Writer.appendIfExists(args.has("--append")));
      return new Sink(() -> writer.append(key, value), writer);
    }
    var sorted = (WritableComparable<?>) key;
    var keyClass = MapFile.Writer.keyClass(sorted.getClass());
    var fs = path.getFileSystem(args.conf);
    switch (kind) {
      case "setfile" -> {
        var writer = new SetFile.Writer(args.conf, fs, path.toString(), sorted.getClass(), args.layout());
        return new Sink(() -> writer.append(sorted), writer);
      }
      case "arrayfile" -> {
        var writer = new ArrayFile.Writer(args.conf, fs, path.toString(), value.getClass());
        return new Sink(() -> writer.append(value), writer);
      }
      case "bloommapfile" -> {
        var writer = new BloomMapFile.Writer(args.conf, path, keyClass, valueClass, compression);
        return new Sink(() -> writer.append(sorted, value), writer);
      }
      case "mapfile" -> {
        var writer = new MapFile.Writer(args.conf, path, keyClass, valueClass, compression);
        return new Sink(() -> writer.append(sorted, value), writer);
      }
      default -> throw new IllegalArgumentException("--to " + kind);
    }
  }

  private static SequenceFile.Metadata metadata(Args args) {
    var metadata = new SequenceFile.Metadata();
    if (args.has("--metadata")) {
      for (String entry : args.get("--metadata", null).split(",")) {
        String[] pair = entry.split("=", 2);
        metadata.set(new Text(pair[0]), new Text(pair[1]));
      }
    }
    return metadata;
  }
}
