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
      default -> throw new IllegalArgumentException(args[0]);
    }
    FileInputFormat.addInputPath(job, new Path(args[3]));
    FileOutputFormat.setOutputPath(job, new Path(args[4]));
    System.exit(job.waitForCompletion(false) ? 0 : 1);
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
