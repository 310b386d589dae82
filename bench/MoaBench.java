import com.yahoo.labs.samoa.instances.Instance;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import moa.classifiers.Classifier;
import moa.core.Utils;
import moa.options.ClassOption;
import moa.options.OptionHandler;
import moa.streams.ArffFileStream;
import moa.streams.InstanceStream;
import moa.tasks.MainTask;

/** Times MOA once it is warm. Each job prints its best CPU seconds per row, then any further figures. */
public class MoaBench {
    interface Job {
        /** Does the work and returns the number of rows. */
        long run() throws Exception;
    }

    /** Only this thread's time counts, so the compiler and the garbage collector come free. */
    static double time(Job job) throws Exception {
        long start = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
        long rows = job.run();
        return (ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - start) / 1e9 / rows;
    }

    /** The best of the runs that begin within the given time. */
    static double best(Job job, double seconds) throws Exception {
        long end = System.nanoTime() + (long) (seconds * 1e9);
        double best = time(job);
        while (System.nanoTime() < end) best = Math.min(best, time(job));
        return best;
    }

    static <T> T build(String spec, Class<T> type) throws Exception {
        Object built = ClassOption.cliStringToObject(spec, type, null);
        ((OptionHandler) built).prepareForUse();
        return type.cast(built);
    }

    static long drain(InstanceStream stream, long limit) {
        long rows = 0;
        double sum = 0;
        for (; rows < limit && stream.hasMoreInstances(); rows++) sum += stream.nextInstance().getData().classValue();
        return sum < 0 ? 0 : rows;
    }

    static void learn(ArffFileStream stream, List<Instance> rows, String spec) throws Exception {
        int classes = stream.getHeader().numClasses();
        double[][] counts = new double[2][classes];
        int[] limit = {Math.min(rows.size(), spec.contains("CSMOTE") ? 3000 : 10000)};
        Job job = () -> {
            Classifier learner = build(spec, Classifier.class);
            learner.setModelContext(stream.getHeader());
            counts[0] = new double[classes];
            counts[1] = new double[classes];
            for (Instance row : rows.subList(0, limit[0])) {
                int label = (int) row.classValue();
                counts[0][label]++;
                if (Utils.maxIndex(learner.getVotesForInstance(row)) == label) counts[1][label]++;
                learner.trainOnInstance(row);
            }
            return limit[0];
        };
        best(job, 0.5);
        limit[0] = rows.size();
        double seconds = best(job, 0.7);
        double logs = 0, present = 0;
        for (int label = 0; label < classes; label++) {
            if (counts[0][label] == 0) continue;
            logs += Math.log(counts[1][label] / counts[0][label]);
            present++;
        }
        System.out.println(seconds + " " + Math.exp(logs / present));
    }

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "learn" -> {
                ArffFileStream stream = new ArffFileStream(args[1], -1);
                List<Instance> rows = new ArrayList<>();
                while (rows.size() < Long.parseLong(args[2]) && stream.hasMoreInstances()) rows.add(stream.nextInstance().getData());
                for (int spec = 3; spec < args.length; spec++) learn(stream, rows, args[spec]);
            }
            case "read" -> System.out.println(best(() -> drain(new ArffFileStream(args[1], -1), Long.MAX_VALUE), 4));
            case "generate" -> System.out.println(best(() -> drain(build(args[1], InstanceStream.class), 300000), 1));
            case "write" -> System.out.println(best(() -> {
                build("WriteStreamToARFFFile -m 200000 -s (" + args[1] + ") -f " + args[2], MainTask.class).doTask();
                return 200000;
            }, 1.5));
            default -> throw new IllegalArgumentException(args[0]);
        }
    }
}
