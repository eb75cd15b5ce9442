package hseq.bench;

import hseq.Args;
import hseq.files.Writing;
import java.io.DataOutputStream;
import java.io.IOException;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.io.MapFile;
import org.apache.hadoop.io.SequenceFile;
import org.apache.hadoop.io.SequenceFile.Reader;
import org.apache.hadoop.io.SequenceFile.Writer;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.hadoop.mapreduce.lib.input.SequenceFileRecordReader;
import org.apache.hadoop.mapreduce.task.TaskAttemptContextImpl;

/** {@code library WORK IN [OUT]}: the twin of tools/benchmark/library.rs, on Hadoop's Java API. */
public final class Library {
  private static final long SPLIT_BYTES = 32 << 20;
  private static final long BYTES_A_LOOK_UP = 1600;
  private static final long FIRST_KEY = 1_000_000_000;

  private final Args args;
  private final Path input;
  private long records;
  private long sum;

  private Library(Args args) {
    this.args = args;
    input = args.path(0);
  }

  public static void run(Args args, DataOutputStream out) throws Exception {
    String work = args.words.remove(0);
    var library = new Library(args);
    switch (work) {
      case "read-raw" -> library.readRaw();
      case "read-owned" -> library.readTyped(true);
      case "read-typed" -> library.readTyped(false);
      case "read-splits" -> library.readSplits();
      case "write-raw" -> library.writeRaw();
      case "get-scattered" -> library.get(2_654_435_761L);
      case "get-in-order" -> library.get(1);
      default -> throw new IllegalArgumentException("no work named " + work);
    }
    out.writeBytes(library.records + " " + library.sum + "\n");
  }

  private void add(byte[] bytes, int length) {
    sum += length + (length == 0 ? 0 : bytes[length - 1] & 0xff);
  }

  private void add(Text key, Text value) {
    records++;
    add(key.getBytes(), key.getLength());
    add(value.getBytes(), value.getLength());
  }

  private long length(Path file) throws IOException {
    return file.getFileSystem(args.conf).getFileStatus(file).getLen();
  }

  private Reader open() throws IOException {
    return new Reader(args.conf, Reader.file(input));
  }

  private void readRaw() throws IOException {
    var key = new DataOutputBuffer();
    var value = new DataOutputBuffer();
    try (Reader reader = open()) {
      for (var stored = reader.createValueBytes(); reader.nextRaw(key.reset(), stored) >= 0; records++) {
        stored.writeUncompressedBytes(value.reset());
        add(key.getData(), key.getLength());
        add(value.getData(), value.getLength());
      }
    }
  }

  private void readTyped(boolean owned) throws IOException {
    var key = new Text();
    var value = new Text();
    try (Reader reader = open()) {
      while (reader.next(key, value)) {
        add(key, value);
        if (owned) {
          key = new Text();
          value = new Text();
        }
      }
    }
  }

  private void readSplits() throws Exception {
    long length = length(input);
    var context = new TaskAttemptContextImpl(args.conf, new TaskAttemptID());
    for (long start = 0; start < length; start += SPLIT_BYTES) {
      try (var reader = new SequenceFileRecordReader<Text, Text>()) {
        reader.initialize(new FileSplit(input, start, Math.min(SPLIT_BYTES, length - start), null), context);
        while (reader.nextKeyValue()) {
          add(reader.getCurrentKey(), reader.getCurrentValue());
        }
      }
    }
  }

  private void writeRaw() throws IOException {
    var key = new DataOutputBuffer();
    try (Reader reader = open();
        Writing.Sink sink = Writing.open(args, args.path(1), new Text(), new Text())) {
      var writer = (Writer) sink.writer();
      for (SequenceFile.ValueBytes value = reader.createValueBytes(); reader.nextRaw(key.reset(), value) >= 0; ) {
        writer.appendRaw(key.getData(), 0, key.getLength(), value);
      }
    }
  }

  private void get(long stride) throws IOException {
    var key = new Text();
    var value = new Text();
    long count = length(new Path(input, MapFile.DATA_FILE_NAME)) / BYTES_A_LOOK_UP;
    try (var reader = new MapFile.Reader(input, args.conf)) {
      for (long number = 0; number < count; number++) {
        key.set(Long.toString(FIRST_KEY + number * stride % count * 10));
        if (reader.get(key, value) != null) {
          add(key, value);
        }
      }
    }
  }
}
