import java.io.*;
import java.nio.file.Files;
import java.util.*;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.*;
import org.apache.hadoop.mapreduce.*;
import org.apache.hadoop.mapreduce.lib.input.*;
import org.apache.hadoop.mapreduce.lib.output.*;

/** Hadoop's side of test_containers_on_hadoop.py. It reads and writes files in the current folder. */
public class Containers {
  static final Configuration conf = new Configuration();

  public static void main(String[] args) throws Exception {
    conf.setInt("mapreduce.client.completion.pollinterval", 10);
    conf.setInt("mapreduce.task.io.sort.mb", 1);
    writeMaps();
    readBack("our-maps", new MapWritable());
    readBack("our-lists", new ArrayWritable(Text.class));
    run("stripes", Stripes.class, Text.class, MapWritable.class, AddStripes.class, MapWritable.class);
    run("keys", Lengths.class, Word.class, LongWritable.class, Count.class, LongWritable.class);
    run("union", Links.class, Text.class, LinksOrShare.class, Gather.class, Text.class);
  }

  static void writeMaps() throws IOException {
    List<MapWritable> maps = new ArrayList<>();
    for (int size : new int[] {0, 1, 12, 13, 200}) {
      MapWritable words = new MapWritable(), numbers = new MapWritable();
      for (int n = 0; n < size; n++) {
        words.put(new Text("词" + n * 7919), new LongWritable(n));
        numbers.put(new LongWritable(-100003L * n), new DoubleWritable(n / 4.0));
      }
      maps.addAll(List.of(words, numbers));
    }
    MapWritable mixed = new MapWritable();
    mixed.put(new Text("on"), new BooleanWritable(true));
    mixed.put(new DoubleWritable(1e7), NullWritable.get());
    mixed.put(new Text("raw"), new BytesWritable(new byte[] {1, -1}));
    mixed.put(new Text("inner"), maps.get(3));
    MapWritable narrow = new MapWritable();
    narrow.put(new IntWritable(7), new FloatWritable(0.1f));
    narrow.put(new VIntWritable(300), new VLongWritable(-300));
    maps.addAll(List.of(mixed, narrow));
    StringBuilder printed = new StringBuilder();
    try (SequenceFile.Writer file = SequenceFile.createWriter(conf, SequenceFile.Writer.file(new Path("their-maps")),
        SequenceFile.Writer.keyClass(IntWritable.class), SequenceFile.Writer.valueClass(MapWritable.class))) {
      for (MapWritable map : maps) {
        file.append(new IntWritable(map.hashCode()), map);
        printed.append(map.hashCode() + "\t" + map + "\n");
      }
    }
    Files.writeString(java.nio.file.Path.of("their-maps.txt"), printed);
  }

  static void readBack(String name, Writable value) throws IOException {
    StringBuilder printed = new StringBuilder();
    try (SequenceFile.Reader file = new SequenceFile.Reader(conf, SequenceFile.Reader.file(new Path(name)))) {
      for (Text key = new Text(); file.next(key, value);)
        printed.append(key + "\t" + (value instanceof ArrayWritable list ? Arrays.toString(list.get()) : value) + "\n");
    }
    Files.writeString(java.nio.file.Path.of(name + ".txt"), printed);
  }

  @SuppressWarnings("rawtypes")
  static void run(String name, Class<? extends Mapper> mapper, Class<?> key, Class<?> between,
      Class<? extends Reducer> reducer, Class<?> value) throws Exception {
    Job job = Job.getInstance(conf);
    job.setMapperClass(mapper);
    job.setReducerClass(reducer);
    if (name.equals("stripes")) job.setCombinerClass(reducer);
    job.setOutputKeyClass(key);
    job.setMapOutputValueClass(between);
    job.setOutputValueClass(value);
    job.setNumReduceTasks(3);
    FileInputFormat.addInputPath(job, new Path("text"));
    FileOutputFormat.setOutputPath(job, new Path(name));
    if (!job.waitForCompletion(false)) throw new IOException(name + " failed");
    StringBuilder counters = new StringBuilder();
    for (Counter counter : job.getCounters().getGroup(TaskCounter.class.getName()))
      counters.append(counter.getName() + " " + counter.getValue() + "\n");
    Files.writeString(java.nio.file.Path.of(name + ".txt"), counters);
  }

  static void add(MapWritable stripe, Writable word, double weight) {
    DoubleWritable known = (DoubleWritable) stripe.get(word);
    stripe.put(word, new DoubleWritable(weight + (known == null ? 0 : known.get())));
  }

  public static class Stripes extends Mapper<Object, Text, Text, MapWritable> {
    @Override protected void map(Object offset, Text line, Context out) throws IOException, InterruptedException {
      String[] words = line.toString().split(" ");
      MapWritable stripe = new MapWritable();
      for (int at = 1; at < words.length; at++) add(stripe, new Text(words[at]), 0.5);
      out.write(new Text(words[0]), stripe);
    }
  }

  public static class AddStripes extends Reducer<Text, MapWritable, Text, MapWritable> {
    @Override protected void reduce(Text word, Iterable<MapWritable> stripes, Context out) throws IOException, InterruptedException {
      MapWritable total = new MapWritable();
      for (MapWritable stripe : stripes) stripe.forEach((near, weight) -> add(total, near, ((DoubleWritable) weight).get()));
      out.write(word, total);
    }
  }

  public static class Word implements WritableComparable<Word> {
    final Text text = new Text();
    long length;
    @Override public void write(DataOutput out) throws IOException { text.write(out); out.writeLong(length); }
    @Override public void readFields(DataInput in) throws IOException { text.readFields(in); length = in.readLong(); }
    @Override public int compareTo(Word other) { return length != other.length ? Long.compare(other.length, length) : text.compareTo(other.text); }
    @Override public int hashCode() { return 163 * text.hashCode() + 1000000007; }
    @Override public String toString() { return text + " in " + length; }
  }

  public static class Lengths extends Mapper<Object, Text, Word, LongWritable> {
    @Override protected void map(Object offset, Text line, Context out) throws IOException, InterruptedException {
      String[] words = line.toString().split(" ");
      Word key = new Word();
      key.length = words.length;
      for (String word : words) {
        key.text.set(word);
        out.write(key, new LongWritable(1));
      }
    }
  }

  public static class Count extends Reducer<Word, LongWritable, Word, LongWritable> {
    @Override protected void reduce(Word key, Iterable<LongWritable> ones, Context out) throws IOException, InterruptedException {
      long count = 0;
      for (LongWritable one : ones) count += one.get();
      out.write(key, new LongWritable(count));
    }
  }

  public static class Texts extends ArrayWritable {
    public Texts() { super(Text.class); }
  }

  public static class LinksOrShare extends GenericWritable {
    @Override @SuppressWarnings("unchecked") protected Class<? extends Writable>[] getTypes() {
      return new Class[] {Texts.class, DoubleWritable.class};
    }
  }

  public static class Links extends Mapper<Object, Text, Text, LinksOrShare> {
    @Override protected void map(Object offset, Text line, Context out) throws IOException, InterruptedException {
      String[] words = line.toString().split(" ");
      Texts links = new Texts();
      links.set(Arrays.stream(words).skip(1).map(Text::new).toArray(Text[]::new));
      LinksOrShare value = new LinksOrShare();
      value.set(links);
      out.write(new Text(words[0]), value);
      value.set(new DoubleWritable(0.25));
      for (Writable link : links.get()) out.write((Text) link, value);
    }
  }

  public static class Gather extends Reducer<Text, LinksOrShare, Text, Text> {
    @Override protected void reduce(Text page, Iterable<LinksOrShare> values, Context out) throws IOException, InterruptedException {
      int links = 0;
      double total = 0;
      for (LinksOrShare value : values) {
        if (value.get() instanceof Texts some) links += some.get().length;
        else total += ((DoubleWritable) value.get()).get();
      }
      out.write(page, new Text(links + "\t" + total));
    }
  }
}
