package hseq;

import hseq.bench.Generator;
import hseq.bench.Library;
import hseq.files.Reading;
import hseq.files.Writing;
import hseq.jobs.Partitions;
import hseq.jobs.Twins;
import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.util.Arrays;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FsShell;
import org.apache.hadoop.util.ToolRunner;

/** The short verbs of tools/hadoop. Those that hseq also has take hseq's arguments. */
public final class Main {
  private static final String USAGE =
      """
      usage: tools/hadoop VERB ARG... [-D name=value]...
      Hadoop's own:
        fs ARG...                      FsShell
      Twins of hseq's commands:
        text PATH...                   the same as fs -text
        cat PATH... [--format jsonl|raw]
        info PATH...
        count PATH...
        verify PATH...
        diff A B
        get MAPFILE KEY
        convert IN... OUT [--layout L] [--codec C]
        pack DIR OUT
        unpack IN... DIR
        partitions create IN... PAR_LST --reducers N [--sampler S]
        run sort|max-temp|secondary-sort|word-count|join IN... OUT [FLAG]...
      For checks (RAW is a file as `cat --format raw` prints it):
        write RAW OUT --key-class K --value-class V [--layout L] [--codec C] [--metadata K=V,K=V]
              [--to seq|mapfile|setfile|arrayfile|bloommapfile] [--sync-every N] [--append]
        compress IN OUT                with the codec of OUT's extension
        splits FILE --size N           start, end and number of records of each split
        look-up MAPFILE RAW            those of RAW's keys that are found, with their values, as RAW
        digest PATH...                 records, a hash of the keys in order, a hash of the records in any order
        generate KIND OUT --records N  a seeded input of tools/bench
        library WORK IN [OUT]          the twin of tools/benchmark/library.rs
        serve                          runs verbs read from standard input, in one JVM
      """;

  public static void main(String[] args) {
    int status = run(args);
    System.out.flush();
    System.exit(status);
  }

  /** Runs one verb and returns its exit status. */
  static int run(String[] words) {
    String verb = words.length == 0 ? "help" : words[0];
    String[] rest = Arrays.copyOfRange(words, Math.min(1, words.length), words.length);
    try {
      if (verb.equals("fs")) {
        return shell(new Configuration(), rest);
      }
      var out = new DataOutputStream(new BufferedOutputStream(System.out, 1 << 17));
      int status = run(verb, new Args(rest), out);
      out.flush();
      return status;
    } catch (Exception e) {
      e.printStackTrace();
      return 1;
    }
  }

  private static int run(String verb, Args args, DataOutputStream out) throws Exception {
    switch (verb) {
      case "text" -> {
        args.words.add(0, "-text");
        return shell(args.conf, args.words.toArray(String[]::new));
      }
      case "cat" -> Reading.cat(args, out);
      case "info" -> Reading.info(args, out);
      case "count" -> Reading.count(args, out);
      case "verify" -> Reading.verify(args);
      case "diff" -> Reading.diff(args);
      case "get" -> Reading.get(args, out);
      case "splits" -> Reading.splits(args, out);
      case "look-up" -> Reading.lookUp(args, out);
      case "digest" -> Reading.digest(args, out);
      case "convert" -> Writing.convert(args);
      case "pack" -> Writing.pack(args);
      case "unpack" -> Writing.unpack(args);
      case "write" -> Writing.write(args);
      case "compress" -> Writing.compress(args);
      case "partitions" -> Partitions.create(args);
      case "run" -> Twins.run(args);
      case "generate" -> Generator.generate(args);
      case "library" -> Library.run(args, out);
      case "serve" -> Server.serve();
      default -> {
        System.err.print(USAGE);
        return verb.equals("help") ? 0 : 2;
      }
    }
    return 0;
  }

  private static int shell(Configuration conf, String[] words) throws Exception {
    return ToolRunner.run(conf, new FsShell(), words) & 0xff;
  }
}
