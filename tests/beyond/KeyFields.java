import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.lib.KeyFieldBasedComparator;
import org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner;

/** KEYS OPTIONS...: for each of the options, a line of partitions, and a line of every pair's order. */
public class KeyFields {
    public static void main(String[] args) throws Exception {
        List<Text> keys = Files.readAllLines(Path.of(args[0])).stream().map(Text::new).toList();
        for (String options : List.of(args).subList(1, args.length)) {
            JobConf conf = new JobConf(false);
            conf.set("mapreduce.map.output.key.field.separator", ",");
            conf.set("mapreduce.partition.keypartitioner.options", options);
            conf.set("mapreduce.partition.keycomparator.options", options);
            var partitioner = new KeyFieldBasedPartitioner<Text, Text>();
            var comparator = new KeyFieldBasedComparator<Text, Text>();
            partitioner.configure(conf);
            comparator.configure(conf);
            StringBuilder partitions = new StringBuilder(), signs = new StringBuilder();
            for (Text key : keys) {
                partitions.append(partitioner.getPartition(key, key, 1009)).append(' ');
                for (Text other : keys) {
                    byte[] a = WritableUtils.toByteArray(key), b = WritableUtils.toByteArray(other);
                    // The arrays are padded. Each key is short, so its length takes one byte.
                    int sign = comparator.compare(a, 0, key.getLength() + 1, b, 0, other.getLength() + 1);
                    signs.append(Integer.signum(sign)).append(' ');
                }
            }
            System.out.println(partitions + "\n" + signs);
        }
    }
}
