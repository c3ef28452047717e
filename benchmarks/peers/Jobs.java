import java.io.*;
import java.util.*;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.*;
import org.apache.hadoop.mapreduce.*;
import org.apache.hadoop.mapreduce.lib.input.*;
import org.apache.hadoop.mapreduce.lib.output.*;
import org.apache.hadoop.mapreduce.lib.reduce.IntSumReducer;

/** The twins of jobs.py: Jobs JOB INPUT_FORMAT OUTPUT_FORMAT IN OUT [KEY=VALUE ...] */
public class Jobs {
  public static void main(String[] args) throws Exception {
    Configuration conf = new Configuration();
    // As fast as the local runner goes: a thread for each core, and no five-second wait for the result.
    conf.setInt("mapreduce.local.map.tasks.maximum", Runtime.getRuntime().availableProcessors());
    conf.setInt("mapreduce.local.reduce.tasks.maximum", Runtime.getRuntime().availableProcessors());
    conf.setInt("mapreduce.client.completion.pollinterval", 10);
    for (int i = 5; i < args.length; i++) conf.set(args[i].split("=")[0], args[i].split("=")[1]);
    Job job = Job.getInstance(conf);
    String lib = "org.apache.hadoop.mapreduce.lib.";
    job.setInputFormatClass(args[1].equals("WholeFile") ? WholeFiles.class
        : Class.forName(lib + "input." + args[1] + "InputFormat").asSubclass(InputFormat.class));
    job.setOutputFormatClass(Class.forName(lib + "output." + args[2] + "OutputFormat").asSubclass(OutputFormat.class));
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(IntWritable.class);
    switch (args[0]) {
      case "count" -> counting(job, Words.class);
      case "amounts" -> counting(job, Amounts.class);
      case "first-bytes" -> counting(job, FirstBytes.class);
      case "lengths" -> counting(job, Lengths.class);
      case "count-uncombined" -> {
        job.setMapperClass(Words.class);
        job.setReducerClass(IntSumReducer.class);
      }
      case "with-length" -> job.setMapperClass(WithLength.class);
      case "sort" -> {
        job.setMapperClass(LineAsKey.class);
        job.setOutputValueClass(NullWritable.class);
      }
      case "dearest" -> {
        job.setMapperClass(Purchases.class);
        job.setMapOutputKeyClass(Purchase.class);
        job.setPartitionerClass(ByCustomer.class);
        job.setGroupingComparatorClass(SameCustomer.class);
        job.setReducerClass(Dearest.class);
        job.setOutputValueClass(LongWritable.class);
      }
      case "join" -> {
        job.setMapperClass(Tag.class);
        job.setReducerClass(Join.class);
        job.setOutputValueClass(Text.class);
      }
      case "pack" -> {
        job.setMapperClass(NameFiles.class);
        job.setOutputValueClass(BytesWritable.class);
      }
      case "stripes" -> {
        job.setMapperClass(Neighbours.class);
        job.setCombinerClass(AddStripes.class);
        job.setReducerClass(AddStripes.class);
        job.setOutputValueClass(MapWritable.class);
      }
      case "page-rank" -> System.exit(pageRank(conf, args[3], args[4], 10) ? 0 : 1);
      default -> throw new IllegalArgumentException(args[0]);
    }
    FileInputFormat.addInputPath(job, new Path(args[3]));
    FileOutputFormat.setOutputPath(job, new Path(args[4]));
    System.exit(job.waitForCompletion(false) ? 0 : 1);
  }

  static boolean pageRank(Configuration conf, String source, String output, int rounds) throws Exception {
    for (int round = 1; round <= rounds; round++) {
      boolean first = round == 1, last = round == rounds;
      Job job = Job.getInstance(conf);
      job.setInputFormatClass(first ? TextInputFormat.class : SequenceFileInputFormat.class);
      job.setMapperClass(first ? ParseAndSpread.class : Spread.class);
      job.setMapOutputValueClass(NodeOrShare.class);
      job.setReducerClass(last ? GatherMillionths.class : Gather.class);
      job.setOutputKeyClass(LongWritable.class);
      job.setOutputValueClass(last ? LongWritable.class : Node.class);
      job.setOutputFormatClass(last ? TextOutputFormat.class : SequenceFileOutputFormat.class);
      FileInputFormat.addInputPath(job, new Path(source));
      FileOutputFormat.setOutputPath(job, new Path(source = last ? output : output + "-" + round));
      if (!job.waitForCompletion(false)) return false;
    }
    return true;
  }

  static void counting(Job job, Class<? extends Emitting<?, ?>> mapper) {
    job.setMapperClass(mapper);
    job.setCombinerClass(IntSumReducer.class);
    job.setReducerClass(IntSumReducer.class);
  }

  static String fileName(MapContext<?, ?, ?, ?> context) {
    return ((FileSplit) context.getInputSplit()).getPath().getName();
  }

  abstract static class Emitting<K, V> extends Mapper<K, V, Text, IntWritable> {
    final Text text = new Text();
    final IntWritable number = new IntWritable();
    void emit(Context out, String key, int value) throws IOException, InterruptedException {
      text.set(key);
      number.set(value);
      out.write(text, number);
    }
  }

  public static class Words extends Emitting<Object, Text> {
    @Override protected void map(Object key, Text line, Context out) throws IOException, InterruptedException {
      for (StringTokenizer words = new StringTokenizer(line.toString()); words.hasMoreTokens();) emit(out, words.nextToken(), 1);
    }
  }

  public static class Amounts extends Emitting<Text, Text> {
    @Override protected void map(Text customer, Text amount, Context out) throws IOException, InterruptedException {
      emit(out, customer.toString().substring(0, 6), Integer.parseInt(amount.toString()) % 100);
    }
  }

  public static class FirstBytes extends Emitting<Object, BytesWritable> {
    @Override protected void map(Object offset, BytesWritable record, Context out) throws IOException, InterruptedException {
      emit(out, Text.decode(record.getBytes(), 0, 3), 1);
    }
  }

  public static class Lengths extends Emitting<Text, IntWritable> {
    @Override protected void map(Text line, IntWritable length, Context out) throws IOException, InterruptedException {
      emit(out, line.toString().substring(0, 2), length.get());
    }
  }

  public static class WithLength extends Emitting<Object, Text> {
    @Override protected void map(Object offset, Text line, Context out) throws IOException, InterruptedException {
      number.set(line.getLength());
      out.write(line, number);
    }
  }

  public static class LineAsKey extends Mapper<Object, Text, Text, NullWritable> {
    @Override protected void map(Object offset, Text line, Context out) throws IOException, InterruptedException {
      out.write(line, NullWritable.get());
    }
  }

  public static class Purchase implements WritableComparable<Purchase> {
    final Text customer = new Text();
    long amount;
    @Override public void write(DataOutput out) throws IOException { customer.write(out); out.writeLong(amount); }
    @Override public void readFields(DataInput in) throws IOException { customer.readFields(in); amount = in.readLong(); }
    @Override public int compareTo(Purchase other) {
      int byCustomer = customer.compareTo(other.customer);
      return byCustomer != 0 ? byCustomer : Long.compare(other.amount, amount);
    }
  }

  public static class Purchases extends Mapper<Object, Text, Purchase, LongWritable> {
    final Purchase key = new Purchase();
    @Override protected void map(Object offset, Text line, Context out) throws IOException, InterruptedException {
      String[] fields = line.toString().split("\t");
      key.customer.set(fields[0]);
      key.amount = Long.parseLong(fields[1]);
      out.write(key, new LongWritable(key.amount));
    }
  }

  public static class ByCustomer extends Partitioner<Purchase, LongWritable> {
    @Override public int getPartition(Purchase key, LongWritable amount, int reducers) {
      return key.customer.getBytes()[key.customer.getLength() - 1] % reducers;
    }
  }

  public static class SameCustomer extends WritableComparator {
    public SameCustomer() { super(Purchase.class, true); }
    @Override @SuppressWarnings("rawtypes") public int compare(WritableComparable a, WritableComparable b) {
      return ((Purchase) a).customer.compareTo(((Purchase) b).customer);
    }
  }

  public static class Dearest extends Reducer<Purchase, LongWritable, Text, LongWritable> {
    @Override protected void reduce(Purchase key, Iterable<LongWritable> amounts, Context out) throws IOException, InterruptedException {
      out.write(key.customer, new LongWritable(key.amount));
    }
  }

  public static class Tag extends Mapper<Object, Text, Text, Text> {
    char table;
    @Override protected void setup(Context context) { table = fileName(context).charAt(0); }
    @Override protected void map(Object offset, Text line, Context out) throws IOException, InterruptedException {
      String[] fields = line.toString().split("\t");
      out.write(new Text(fields[0]), new Text(table + fields[1]));
    }
  }

  public static class Join extends Reducer<Text, Text, Text, Text> {
    @Override protected void reduce(Text customer, Iterable<Text> rows, Context out) throws IOException, InterruptedException {
      List<String> towns = new ArrayList<>(), amounts = new ArrayList<>();
      for (Text row : rows) (row.charAt(0) == 'c' ? towns : amounts).add(row.toString().substring(1));
      for (String town : towns) for (String amount : amounts) out.write(customer, new Text(town + "\t" + amount));
    }
  }

  public static class Neighbours extends Mapper<Object, Text, Text, MapWritable> {
    final MapWritable stripe = new MapWritable();
    @Override protected void map(Object offset, Text line, Context out) throws IOException, InterruptedException {
      Text[] words = Arrays.stream(line.toString().split(" ")).map(Text::new).toArray(Text[]::new);
      for (int at = 0; at < words.length; at++) {
        stripe.clear();
        for (int near = Math.max(0, at - 2); near < Math.min(words.length, at + 3); near++)
          if (near != at) add(stripe, words[near], 1);
        out.write(words[at], stripe);
      }
    }
  }

  static void add(MapWritable stripe, Writable word, long count) {
    LongWritable known = (LongWritable) stripe.get(word);
    if (known == null) stripe.put(word, new LongWritable(count));
    else known.set(known.get() + count);
  }

  public static class AddStripes extends Reducer<Text, MapWritable, Text, MapWritable> {
    @Override protected void reduce(Text word, Iterable<MapWritable> stripes, Context out) throws IOException, InterruptedException {
      MapWritable total = new MapWritable();
      for (MapWritable stripe : stripes) stripe.forEach((near, count) -> add(total, near, ((LongWritable) count).get()));
      out.write(word, total);
    }
  }

  public static class Node implements Writable {
    double rank;
    long[] links = {};
    @Override public void write(DataOutput out) throws IOException {
      out.writeDouble(rank);
      out.writeInt(links.length);
      for (long link : links) out.writeLong(link);
    }
    @Override public void readFields(DataInput in) throws IOException {
      rank = in.readDouble();
      links = new long[in.readInt()];
      for (int i = 0; i < links.length; i++) links[i] = in.readLong();
    }
  }

  public static class NodeOrShare extends GenericWritable {
    @SuppressWarnings("unchecked") static final Class<? extends Writable>[] TYPES = new Class[] {Node.class, DoubleWritable.class};
    @Override protected Class<? extends Writable>[] getTypes() { return TYPES; }
  }

  abstract static class Spreading<K, V> extends Mapper<K, V, LongWritable, NodeOrShare> {
    final LongWritable key = new LongWritable();
    final NodeOrShare value = new NodeOrShare();
    void spread(long page, Node node, Context out) throws IOException, InterruptedException {
      key.set(page);
      value.set(node);
      out.write(key, value);
      value.set(new DoubleWritable(node.rank / node.links.length));
      for (long link : node.links) {
        key.set(link);
        out.write(key, value);
      }
    }
  }

  public static class Spread extends Spreading<LongWritable, Node> {
    @Override protected void map(LongWritable page, Node node, Context out) throws IOException, InterruptedException {
      spread(page.get(), node, out);
    }
  }

  public static class ParseAndSpread extends Spreading<Object, Text> {
    @Override protected void map(Object offset, Text line, Context out) throws IOException, InterruptedException {
      long[] pages = Arrays.stream(line.toString().split(" ")).mapToLong(Long::parseLong).toArray();
      Node node = new Node();
      node.rank = 1;
      node.links = Arrays.copyOfRange(pages, 1, pages.length);
      spread(pages[0], node, out);
    }
  }

  static Node gather(Iterable<NodeOrShare> values) {
    Node next = new Node();
    double total = 0;
    for (NodeOrShare value : values) {
      if (value.get() instanceof Node node) next.links = node.links;
      else total += ((DoubleWritable) value.get()).get();
    }
    next.rank = 0.15 + 0.85 * total;
    return next;
  }

  public static class Gather extends Reducer<LongWritable, NodeOrShare, LongWritable, Node> {
    @Override protected void reduce(LongWritable page, Iterable<NodeOrShare> values, Context out) throws IOException, InterruptedException {
      out.write(page, gather(values));
    }
  }

  public static class GatherMillionths extends Reducer<LongWritable, NodeOrShare, LongWritable, LongWritable> {
    @Override protected void reduce(LongWritable page, Iterable<NodeOrShare> values, Context out) throws IOException, InterruptedException {
      out.write(page, new LongWritable((long) Math.rint(gather(values).rank * 1e6)));
    }
  }

  public static class NameFiles extends Mapper<NullWritable, BytesWritable, Text, BytesWritable> {
    @Override protected void map(NullWritable key, BytesWritable content, Context out) throws IOException, InterruptedException {
      out.write(new Text(fileName(out)), content);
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
          content = new BytesWritable(java.nio.file.Files.readAllBytes(java.nio.file.Path.of(((FileSplit) split).getPath().toUri())));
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
