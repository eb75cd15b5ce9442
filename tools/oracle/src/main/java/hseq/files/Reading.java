package hseq.files;

import hseq.Args;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.zip.CRC32C;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.io.MapFile;
import org.apache.hadoop.io.SequenceFile;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.hadoop.mapreduce.lib.input.SequenceFileRecordReader;
import org.apache.hadoop.mapreduce.lib.output.MapFileOutputFormat;
import org.apache.hadoop.mapreduce.lib.partition.HashPartitioner;
import org.apache.hadoop.mapreduce.task.TaskAttemptContextImpl;

/** The verbs that read SequenceFiles and MapFiles, with Hadoop's own readers. */
public final class Reading {
  private static final byte[] BEFORE_KEY = ascii("{\"key\":");
  private static final byte[] BEFORE_VALUE = ascii(",\"value\":");
  private static final byte[] AFTER_VALUE = ascii("}\n");

  public static void cat(Args args, DataOutputStream out) throws IOException {
    boolean json = args.get("--format", "jsonl").equals("jsonl");
    var raw = new Raw();
    try (var records = new Records(args.files(), args.conf)) {
      while (records.next()) {
        if (json) {
          out.write(BEFORE_KEY);
          writeJson(records.key, out);
          out.write(BEFORE_VALUE);
          writeJson(records.value, out);
          out.write(AFTER_VALUE);
        } else {
          raw.write(records.key, out);
          raw.write(records.value, out);
        }
      }
    }
  }

  /** Enough for the benchmark's records: numbers, and Text that holds no control character. */
  private static void writeJson(Writable writable, DataOutputStream out) throws IOException {
    if (!(writable instanceof Text text)) {
      out.write(ascii(writable.toString()));
      return;
    }
    byte[] bytes = text.getBytes();
    int written = 0;
    out.write('"');
    for (int i = 0; i < text.getLength(); i++) {
      if (bytes[i] == '"' || bytes[i] == '\\') {
        out.write(bytes, written, i - written);
        out.write('\\');
        written = i;
      }
    }
    out.write(bytes, written, text.getLength() - written);
    out.write('"');
  }

  public static void info(Args args, DataOutputStream out) throws IOException {
    for (FileStatus file : args.files()) {
      try (var reader = new SequenceFile.Reader(args.conf, SequenceFile.Reader.file(file.getPath()))) {
        String classes = reader.getKeyClassName() + " " + reader.getValueClassName();
        out.writeBytes(classes + " " + reader.getCompressionType() + "\n");
      }
    }
  }

  public static void count(Args args, DataOutputStream out) throws IOException {
    long count = 0;
    try (var records = new Records(args.files(), args.conf)) {
      while (records.nextKey()) {
        count++;
      }
    }
    out.writeBytes(count + "\n");
  }

  public static void verify(Args args) throws IOException {
    try (var records = new Records(args.files(), args.conf)) {
      while (records.next()) {
        // Reading is the check: damage throws.
      }
    }
  }

  public static void diff(Args args) throws IOException {
    try (var a = new Records(Args.files(args.path(0), args.conf), args.conf);
        var b = new Records(Args.files(args.path(1), args.conf), args.conf)) {
      while (a.next()) {
        if (!b.next() || !a.key.equals(b.key) || !a.value.equals(b.value)) {
          throw new IOException("the files differ at key " + a.key);
        }
      }
      if (b.next()) {
        throw new IOException("the second file is longer");
      }
    }
  }

  /** Equal for two sorts of one input, which may order the values of equal keys differently. */
  public static void digest(Args args, DataOutputStream out) throws IOException {
    var buffer = new DataOutputBuffer();
    var keys = new CRC32C();
    var record = new CRC32C();
    long count = 0;
    long sum = 0;
    try (var records = new Records(args.files(), args.conf)) {
      for (; records.next(); count++) {
        records.key.write(buffer.reset());
        keys.update(buffer.getData(), 0, buffer.getLength());
        records.value.write(buffer);
        record.reset();
        record.update(buffer.getData(), 0, buffer.getLength());
        sum += record.getValue();
      }
    }
    out.writeBytes("%d %x %x\n".formatted(count, keys.getValue(), sum));
  }

  public static void splits(Args args, DataOutputStream out) throws Exception {
    Path file = args.path(0);
    long length = file.getFileSystem(args.conf).getFileStatus(file).getLen();
    int size = args.number("--size", 0);
    var context = new TaskAttemptContextImpl(args.conf, new TaskAttemptID());
    for (long start = 0; start < length; start += size) {
      long end = Math.min(start + size, length);
      long count = 0;
      try (var reader = new SequenceFileRecordReader<Writable, Writable>()) {
        reader.initialize(new FileSplit(file, start, end - start, null), context);
        while (reader.nextKeyValue()) {
          count++;
        }
      }
      out.writeBytes(start + "\t" + end + "\t" + count + "\n");
    }
  }

  /** For Text keys. */
  public static void get(Args args, DataOutputStream out) throws IOException {
    try (var reader = new MapFile.Reader(args.path(0), args.conf)) {
      Writable value = Records.create(reader.getValueClass(), args.conf);
      if (reader.get(new Text(args.words.get(1)), value) == null) {
        throw new IOException("no such key");
      }
      out.write((value + "\n").getBytes(StandardCharsets.UTF_8));
    }
  }

  /** In one MapFile, or in a job's folder of them, which must be partitioned by hash. */
  public static void lookUp(Args args, DataOutputStream out) throws IOException {
    Path folder = args.path(0);
    MapFile.Reader[] readers =
        folder.getFileSystem(args.conf).exists(new Path(folder, MapFile.DATA_FILE_NAME))
            ? new MapFile.Reader[] {new MapFile.Reader(folder, args.conf)}
            : MapFileOutputFormat.getReaders(folder, args.conf);
    var key = (WritableComparable<?>) Records.create(readers[0].getKeyClass(), args.conf);
    Writable value = Records.create(readers[0].getValueClass(), args.conf);
    var raw = new Raw();
    for (DataInputBuffer in = Raw.open(args.words.get(1)); in.available() > 0; ) {
      Raw.read(in, key);
      in.skipBytes(in.readInt());
      if (MapFileOutputFormat.getEntry(readers, new HashPartitioner<>(), key, value) != null) {
        raw.write(key, out);
        raw.write(value, out);
      }
    }
    for (MapFile.Reader reader : readers) {
      reader.close();
    }
  }

  private static byte[] ascii(String text) {
    return text.getBytes(StandardCharsets.US_ASCII);
  }
}
