import java.io.*;
import java.nio.file.Files;
import java.util.*;
import org.apache.hadoop.conf.*;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.*;
import org.apache.hadoop.mapreduce.*;
import org.apache.hadoop.mapreduce.lib.input.*;
import org.apache.hadoop.mapreduce.lib.output.*;

/** Two kinds of input, a side file, and output by city. It runs in the folder that holds them. */
public class Several {
  /** Writes a pair to its city's file, or to the usual part if the side file names no city for it. */
  static class ByCity {
    final Map<String, String> cities = new HashMap<>();
    final MultipleOutputs<Text, Text> named;
    final TaskInputOutputContext<?, ?, Text, Text> context;

    ByCity(TaskInputOutputContext<?, ?, Text, Text> context) throws IOException {
      this.context = context;
      named = new MultipleOutputs<>(context);
      for (String line : Files.readAllLines(java.nio.file.Path.of("cities"))) {
        cities.put(line.split(" ")[0], line.split(" ")[1]);
      }
    }

    void write(String station, String text) throws IOException, InterruptedException {
      String city = cities.get(station);
      Text value = new Text((city == null ? "?" : city) + " " + text);
      // MultipleOutputs leaves its last name here, which a lazy part would then take for its own.
      context.getConfiguration().set("mapreduce.output.basename", "part");
      if (city == null) context.write(new Text(station), value);
      else named.write(new Text(station), value, city);
    }
  }

  public static class Readings extends Mapper<LongWritable, Text, Text, Text> {
    public void map(LongWritable offset, Text line, Context context) throws IOException, InterruptedException {
      String[] fields = line.toString().split(";");
      context.write(new Text(fields[0]), new Text("r" + fields[1]));
    }
  }

  public static class Notes extends Mapper<Text, Text, Text, Text> {
    public void map(Text station, Text note, Context context) throws IOException, InterruptedException {
      context.write(station, new Text("n" + note));
    }
  }

  public static class Join extends Reducer<Text, Text, Text, Text> {
    ByCity out;

    public void setup(Context context) throws IOException { out = new ByCity(context); }

    public void reduce(Text station, Iterable<Text> values, Context context) throws IOException, InterruptedException {
      List<String> all = new ArrayList<>();
      for (Text value : values) all.add(value.toString());
      Collections.sort(all);
      out.write(station.toString(), String.join("|", all));
    }

    public void cleanup(Context context) throws IOException, InterruptedException { out.named.close(); }
  }

  public static class Deal extends Mapper<Text, Text, Text, Text> {
    ByCity out;

    public void setup(Context context) throws IOException { out = new ByCity(context); }

    public void map(Text station, Text note, Context context) throws IOException, InterruptedException {
      out.write(station.toString(), note.toString());
    }

    public void cleanup(Context context) throws IOException, InterruptedException { out.named.close(); }
  }

  public static void main(String[] names) throws Exception {
    for (String name : names) {
      Configuration conf = new Configuration();
      conf.set("hadoop.tmp.dir", new File("tmp").getAbsolutePath());
      conf.set("mapreduce.jobtracker.staging.root.dir", new File("tmp/staging").getAbsolutePath());
      conf.setInt("mapreduce.client.completion.pollinterval", 20);
      conf.setInt("mapreduce.task.io.sort.mb", 4);
      conf.setInt("mapreduce.input.fileinputformat.split.maxsize", 900);
      conf.set("mapreduce.input.keyvaluelinerecordreader.key.value.separator", "=");
      Job job = Job.getInstance(conf);
      job.addCacheFile(new java.net.URI(new File("table.txt").toURI() + "#cities"));
      job.setOutputKeyClass(Text.class);
      job.setOutputValueClass(Text.class);
      MultipleInputs.addInputPath(
          job, new Path("notes"), KeyValueTextInputFormat.class, name.equals("map-only") ? Deal.class : Notes.class);
      job.setNumReduceTasks(name.equals("map-only") ? 0 : 3);
      if (!name.equals("map-only")) {
        MultipleInputs.addInputPath(job, new Path("readings"), TextInputFormat.class, Readings.class);
        job.setReducerClass(Join.class);
      }
      LazyOutputFormat.setOutputFormatClass(
          job, name.equals("sequence") ? SequenceFileOutputFormat.class : TextOutputFormat.class);
      FileOutputFormat.setCompressOutput(job, name.equals("deflate"));
      FileOutputFormat.setOutputPath(job, new Path(name));
      if (!job.waitForCompletion(false)) System.exit(1);
      for (Counter counter : job.getCounters().getGroup(TaskCounter.class.getName())) {
        System.out.println(name + " " + counter.getName() + " " + counter.getValue());
      }
    }
  }
}
