import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.*;
import java.util.*;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.*;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.io.*;
import org.apache.hadoop.io.compress.*;
import org.apache.hadoop.mapreduce.*;
import org.apache.hadoop.mapreduce.lib.input.*;
import org.apache.hadoop.mapreduce.lib.output.*;
import org.apache.hadoop.mapreduce.lib.partition.*;
import org.apache.hadoop.mapreduce.lib.reduce.IntSumReducer;
import org.apache.hadoop.util.ReflectionUtils;

/**
 * Real Hadoop's answers. The jobs here are the Java twins of those in hadoop_twins.py.
 *
 * <p>Each folder inside the one given holds case.json and input/. It gains expected/ (the job's output),
 * expected.json and, if the case asks, printed/ (what `hadoop fs -text` prints for each input file).
 */
public class Oracle {
  static final ObjectMapper JSON = new ObjectMapper();

  public static void main(String[] args) throws Exception {
    for (File folder : new File(args[0]).getAbsoluteFile().listFiles()) answer(folder);
    System.exit(0);
  }

  static void answer(File folder) throws Exception {
    JsonNode spec = JSON.readTree(new File(folder, "case.json"));
    Configuration conf = new Configuration();
    conf.setClass("fs.file.impl", SortedFileSystem.class, org.apache.hadoop.fs.FileSystem.class);
    conf.setBoolean("fs.file.impl.disable.cache", true);
    for (var entry : spec.get("conf").properties()) conf.set(entry.getKey(), entry.getValue().asText());
    for (JsonNode file : spec.path("hadoop_writes")) write(new Configuration(conf), file, new Path(folder + "/input"));
    Map<String, Object> result = new TreeMap<>(Map.of("hadoop", org.apache.hadoop.util.VersionInfo.getVersion()));
    if (spec.path("print").asBoolean()) result.put("headers", print(conf, folder));
    if (spec.has("job")) run(conf, spec, folder, result);
    JSON.writeValue(new File(folder, "expected.json"), result);
  }

  static void run(Configuration conf, JsonNode spec, File folder, Map<String, Object> result) throws Exception {
    Path input = new Path(folder + "/input");
    Job job = job(conf, spec.get("job").asText(), spec.get("input_format").asText(),
        spec.get("output_format").asText(), input, new Path(folder + "/expected"));
    boolean ok = false;
    try {
      result.put("splits", splits(job, input));
      ok = job.waitForCompletion(false);
    } catch (IOException | NullPointerException refused) {
      System.err.println(folder.getName() + " refused: " + refused);
    }
    result.put("ok", ok);
    if (ok) result.put("counters", counters(job));
  }

  /** The task counters and the job's own, by group and name. */
  static Map<String, Map<String, Long>> counters(Job job) throws IOException {
    Map<String, Map<String, Long>> groups = new TreeMap<>();
    Map<String, String> names = Map.of(
        TaskCounter.class.getName(), "Map-Reduce Framework", Packed.class.getName(), "Packed", "FileNameList", "FileNameList");
    for (String group : names.keySet())
      for (Counter counter : job.getCounters().getGroup(group))
        groups.computeIfAbsent(names.get(group), name -> new TreeMap<>()).put(counter.getName(), counter.getValue());
    return groups;
  }

  /** Each split as its [file, start, length] pieces, in the order of getSplits. */
  static List<Object> splits(Job job, Path input) throws Exception {
    List<Object> all = new ArrayList<>();
    int prefix = input.toString().length() + 1;
    for (InputSplit split : ReflectionUtils.newInstance(job.getInputFormatClass(), job.getConfiguration()).getSplits(job)) {
      List<Object> pieces = new ArrayList<>();
      if (split instanceof FileSplit f) {
        pieces.add(List.of(f.getPath().toUri().getPath().substring(prefix), f.getStart(), f.getLength()));
      } else if (split instanceof CombineFileSplit c) {
        for (int i = 0; i < c.getNumPaths(); i++)
          pieces.add(List.of(c.getPath(i).toUri().getPath().substring(prefix), c.getOffset(i), c.getLength(i)));
      }
      all.add(pieces);
    }
    return all;
  }

  static Job job(Configuration conf, String name, String in, String out, Path input, Path output) throws Exception {
    conf.setInt("mapreduce.client.completion.pollinterval", 10);
    Job job = Job.getInstance(conf, name);
    job.setInputFormatClass(switch (in) {
      case "text" -> TextInputFormat.class;
      case "keyvalue" -> KeyValueTextInputFormat.class;
      case "nline" -> NLineInputFormat.class;
      case "fixed" -> FixedLengthInputFormat.class;
      case "combine" -> CombineTextInputFormat.class;
      case "sequence" -> SequenceFileInputFormat.class;
      case "whole" -> WholeFiles.class;
      default -> throw new IllegalArgumentException(in);
    });
    if (out.equals("sequence")) job.setOutputFormatClass(SequenceFileOutputFormat.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(IntWritable.class);
    switch (name) {
      case "identity", "total-order" -> {
        job.setOutputKeyClass(in.equals("keyvalue") || in.equals("sequence") ? Text.class : LongWritable.class);
        job.setOutputValueClass(in.equals("fixed") ? BytesWritable.class : Text.class);
      }
      case "wordcount", "wordcount-combiner", "wordcount-by-length" -> {
        job.setMapperClass(Words.class);
        job.setReducerClass(IntSumReducer.class);
        if (name.endsWith("combiner")) job.setCombinerClass(IntSumReducer.class);
        if (name.endsWith("length")) job.setPartitionerClass(ByLength.class);
      }
      case "sort-lines" -> {
        job.setMapperClass(LineAsKey.class);
        job.setOutputValueClass(NullWritable.class);
      }
      case "count-keys" -> {
        job.setMapperClass(TypedKeys.class);
        job.setReducerClass(IntSumReducer.class);
        job.setOutputKeyClass(conf.getClassByName("org.apache.hadoop.io." + conf.get("case.key.type")));
      }
      case "secondary-sort" -> {
        job.setMapperClass(Orders.class);
        job.setMapOutputKeyClass(OrderKey.class);
        job.setPartitionerClass(ByOrder.class);
        job.setGroupingComparatorClass(SameOrder.class);
        job.setReducerClass(ListPrices.class);
        job.setMapOutputValueClass(IntWritable.class);
        job.setOutputValueClass(Text.class);
      }
      case "count-orders" -> {
        job.setMapperClass(Orders.class);
        job.setCombinerClass(IntSumReducer.class);
        job.setReducerClass(IntSumReducer.class);
        job.setOutputKeyClass(OrderKey.class);
      }
      case "pack" -> {
        job.setMapperClass(NameFiles.class);
        job.setOutputValueClass(BytesWritable.class);
      }
      default -> throw new IllegalArgumentException(name);
    }
    FileInputFormat.addInputPath(job, input);
    FileOutputFormat.setOutputPath(job, output);
    if (name.equals("total-order")) {
      job.setPartitionerClass(TotalOrderPartitioner.class);
      TotalOrderPartitioner.setPartitionFile(job.getConfiguration(), new Path(output.getParent(), "cuts"));
      InputSampler.writePartitionFile(job, new InputSampler.IntervalSampler<>(conf.getDouble("case.frequency", 1)));
    }
    return job;
  }

  static Writable parse(String type, String text) {
    return switch (type) {
      case "IntWritable" -> new IntWritable(Integer.parseInt(text));
      case "LongWritable" -> new LongWritable(Long.parseLong(text));
      case "VIntWritable" -> new VIntWritable(Integer.parseInt(text));
      case "VLongWritable" -> new VLongWritable(Long.parseLong(text));
      case "FloatWritable" -> new FloatWritable((float) Double.parseDouble(text));
      case "DoubleWritable" -> new DoubleWritable(Double.parseDouble(text));
      case "BooleanWritable" -> new BooleanWritable(text.equals("true"));
      case "BytesWritable" -> new BytesWritable(HexFormat.of().parseHex(text));
      case "NullWritable" -> NullWritable.get();
      default -> new Text(text);
    };
  }

  /** Write a SequenceFile, or a MapFile of Text keys. */
  static void write(Configuration conf, JsonNode spec, Path input) throws Exception {
    Path path = new Path(input, spec.get("name").asText());
    String key = spec.get("types").get(0).asText(), value = spec.get("types").get(1).asText();
    conf.setInt("io.seqfile.compress.blocksize", spec.get("block_size").asInt());
    var codec = (CompressionCodec) ReflectionUtils.newInstance(conf.getClassByName(spec.get("codec").asText()), conf);
    var compression = SequenceFile.Writer.compression(SequenceFile.CompressionType.valueOf(spec.get("compression").asText()), codec);
    var valueClass = SequenceFile.Writer.valueClass(conf.getClassByName("org.apache.hadoop.io." + value));
    if (spec.path("map_file").asBoolean()) {
      try (var writer = new MapFile.Writer(conf, path, MapFile.Writer.keyClass(Text.class), valueClass, compression)) {
        for (JsonNode pair : spec.get("records")) writer.append(new Text(pair.get(0).asText()), parse(value, pair.get(1).asText()));
      }
      return;
    }
    var metadata = new SequenceFile.Metadata();
    for (var entry : spec.get("metadata").properties()) metadata.set(new Text(entry.getKey()), new Text(entry.getValue().asText()));
    try (var writer = SequenceFile.createWriter(conf, SequenceFile.Writer.file(path), compression, valueClass,
        SequenceFile.Writer.keyClass(conf.getClassByName("org.apache.hadoop.io." + key)),
        SequenceFile.Writer.metadata(metadata), SequenceFile.Writer.syncInterval(spec.get("sync_interval").asInt()))) {
      for (JsonNode pair : spec.get("records")) writer.append(parse(key, pair.get(0).asText()), parse(value, pair.get(1).asText()));
    }
  }

  /** Run `hadoop fs -text` on each input file, and give the header of each that is a SequenceFile. */
  static Map<String, Object> print(Configuration conf, File folder) throws Exception {
    Map<String, Object> headers = new TreeMap<>();
    new File(folder, "printed").mkdir();
    PrintStream usual = System.out;
    for (File file : new File(folder, "input").listFiles()) {
      try (PrintStream out = new PrintStream(new File(folder, "printed/" + file.getName()))) {
        System.setOut(out);
        if (new FsShell(conf).run(new String[] {"-text", file.toString()}) != 0) out.print("fs -text failed");
      } finally {
        System.setOut(usual);
      }
      if (!file.getName().endsWith(".seq")) continue;
      try (var reader = new SequenceFile.Reader(conf, SequenceFile.Reader.file(new Path(file.toString())))) {
        Map<String, String> metadata = new TreeMap<>();
        reader.getMetadata().getMetadata().forEach((name, text) -> metadata.put(name.toString(), text.toString()));
        headers.put(file.getName(), Map.of("compression", reader.getCompressionType(), "metadata", metadata,
            "codec", reader.isCompressed() ? reader.getCompressionCodec().getClass().getName() : ""));
      }
    }
    return headers;
  }

  /** The local file system, listing by name as HDFS does, and with no .crc files. */
  public static class SortedFileSystem extends LocalFileSystem {
    public SortedFileSystem() {
      super(new RawLocalFileSystem() {
        @Override public FileStatus[] listStatus(Path path) throws IOException {
          FileStatus[] found = super.listStatus(path);
          Arrays.sort(found);
          return found;
        }
        @Override public void setPermission(Path path, FsPermission permission) throws IOException {
          if (path.toString().contains("staging")) super.setPermission(path, permission);
        }
      });
      setWriteChecksum(false);
    }
  }

  public static class Words extends Mapper<Object, Text, Text, IntWritable> {
    final Text word = new Text();
    final IntWritable one = new IntWritable(1);
    @Override protected void map(Object key, Text line, Context out) throws IOException, InterruptedException {
      for (StringTokenizer words = new StringTokenizer(line.toString()); words.hasMoreTokens();) {
        word.set(words.nextToken());
        out.write(word, one);
      }
    }
  }

  public static class ByLength extends Partitioner<Text, IntWritable> {
    @Override public int getPartition(Text word, IntWritable count, int reducers) { return word.getLength() % 3; }
  }

  public static class LineAsKey extends Mapper<Object, Text, Text, NullWritable> {
    @Override protected void map(Object key, Text line, Context out) throws IOException, InterruptedException {
      out.write(line, NullWritable.get());
    }
  }

  public static class TypedKeys extends Mapper<Object, Text, Writable, IntWritable> {
    @Override protected void map(Object offset, Text line, Context out) throws IOException, InterruptedException {
      out.write(parse(out.getConfiguration().get("case.key.type"), line.toString()), new IntWritable(1));
    }
  }

  /** Sorts by order, then by price from high to low. */
  public static class OrderKey implements WritableComparable<OrderKey> {
    final Text order = new Text();
    int price;
    @Override public void write(DataOutput out) throws IOException { order.write(out); out.writeLong(price); }
    @Override public void readFields(DataInput in) throws IOException { order.readFields(in); price = (int) in.readLong(); }
    @Override public int compareTo(OrderKey other) {
      int byOrder = order.compareTo(other.order);
      return byOrder != 0 ? byOrder : Integer.compare(other.price, price);
    }
    @Override public int hashCode() { return Objects.hash(order, new LongWritable(price)); }
    @Override public String toString() { return order + "\t" + price; }
  }

  public static class Orders extends Mapper<Object, Text, OrderKey, IntWritable> {
    final OrderKey key = new OrderKey();
    @Override protected void map(Object offset, Text line, Context out) throws IOException, InterruptedException {
      String[] fields = line.toString().split("\t");
      key.order.set(fields[0]);
      key.price = Integer.parseInt(fields[1]);
      out.write(key, new IntWritable(key.price));
    }
  }

  public static class ByOrder extends Partitioner<OrderKey, IntWritable> {
    @Override public int getPartition(OrderKey key, IntWritable price, int reducers) { return key.order.getLength() % reducers; }
  }

  public static class SameOrder extends WritableComparator {
    public SameOrder() { super(OrderKey.class, true); }
    @Override @SuppressWarnings("rawtypes") public int compare(WritableComparable a, WritableComparable b) {
      return ((OrderKey) a).order.compareTo(((OrderKey) b).order);
    }
  }

  public static class ListPrices extends Reducer<OrderKey, IntWritable, Text, Text> {
    @Override protected void reduce(OrderKey key, Iterable<IntWritable> prices, Context out) throws IOException, InterruptedException {
      StringJoiner list = new StringJoiner(",", "top " + key.price + " of ", "");
      for (IntWritable price : prices) list.add(price.toString());
      out.write(key.order, new Text(list.toString()));
    }
  }

  public enum Packed { FILENUM }

  public static class NameFiles extends Mapper<NullWritable, BytesWritable, Text, BytesWritable> {
    @Override protected void map(NullWritable key, BytesWritable content, Context out) throws IOException, InterruptedException {
      String name = ((FileSplit) out.getInputSplit()).getPath().getName();
      out.getCounter(Packed.FILENUM).increment(1);
      out.getCounter("FileNameList", name).increment(1);
      out.write(new Text(name), content);
    }
  }

  public static class WholeFiles extends FileInputFormat<NullWritable, BytesWritable> {
    @Override protected boolean isSplitable(JobContext context, Path file) { return false; }
    @Override public RecordReader<NullWritable, BytesWritable> createRecordReader(InputSplit split, TaskAttemptContext task) {
      return new RecordReader<>() {
        BytesWritable content;
        @Override public void initialize(InputSplit s, TaskAttemptContext t) {}
        @Override public boolean nextKeyValue() throws IOException {
          if (content != null) return false;
          try (InputStream in = new FileInputStream(((FileSplit) split).getPath().toUri().getPath())) {
            content = new BytesWritable(in.readAllBytes());
          }
          return true;
        }
        @Override public NullWritable getCurrentKey() { return NullWritable.get(); }
        @Override public BytesWritable getCurrentValue() { return content; }
        @Override public float getProgress() { return content == null ? 0 : 1; }
        @Override public void close() {}
      };
    }
  }
}
