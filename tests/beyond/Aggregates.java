import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.Reducer;
import org.apache.hadoop.mapred.lib.aggregate.ValueAggregatorCombiner;
import org.apache.hadoop.mapred.lib.aggregate.ValueAggregatorReducer;

/** GROUPS: each line is a key and its values, between bars. Prints what the combiner writes, then the reducer. */
public class Aggregates {
    public static void main(String[] args) throws Exception {
        for (Reducer<Text, Text, Text, Text> reducer : List.<Reducer<Text, Text, Text, Text>>of(
                new ValueAggregatorCombiner<Text, Text>(), new ValueAggregatorReducer<Text, Text>())) {
            for (String line : Files.readAllLines(Path.of(args[0]))) {
                List<Text> group = Arrays.stream(line.split("\\|")).map(Text::new).toList();
                reducer.reduce(
                        group.get(0), group.listIterator(1), (k, v) -> System.out.println(k + "|" + v), null);
            }
        }
    }
}
