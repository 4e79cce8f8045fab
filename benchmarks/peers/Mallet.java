import cc.mallet.topics.ParallelTopicModel;
import cc.mallet.topics.TopicAssignment;
import cc.mallet.types.*;
import java.io.*;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.nio.file.*;
import java.util.logging.Level;

/**
 * Runs what `mallet train-topics` runs, once the JVM has compiled it.
 *
 * <p>The file has the number of words, then each document's length and words. It is replaced by
 * the tokens' topics. The output is the seconds of set-up and of sweeps, beta, and the alphas.
 */
public class Mallet {
    static final int WARM_TOKENS = 100_000, WARM_SWEEPS = 20;

    public static void main(String[] args) throws IOException {
        ParallelTopicModel.logger.setLevel(Level.OFF);
        IntBuffer input = ByteBuffer.wrap(Files.readAllBytes(Path.of(args[0]))).asIntBuffer();
        model(args, input.duplicate(), WARM_TOKENS, WARM_SWEEPS).estimate();
        System.gc();
        long start = System.nanoTime();
        ParallelTopicModel model = model(args, input, Long.MAX_VALUE, Integer.parseInt(args[3]));
        long ready = System.nanoTime();
        model.estimate();
        System.out.println((ready - start) / 1e9 + " " + (System.nanoTime() - ready) / 1e9);
        System.out.println(model.beta);
        for (double alpha : model.alpha) System.out.println(alpha);
        ByteBuffer output = ByteBuffer.allocate(4 * model.totalTokens);
        for (TopicAssignment document : model.getData()) {
            int[] topics = document.topicSequence.getFeatures(); // longer than a one-word document
            int length = ((FeatureSequence) document.instance.getData()).size();
            for (int token = 0; token < length; token++) output.putInt(topics[token]);
        }
        Files.write(Path.of(args[0]), output.array());
    }

    static ParallelTopicModel model(String[] args, IntBuffer input, long mostTokens, int sweeps) {
        Alphabet vocabulary = new Alphabet();
        for (int word = 0, end = input.get(); word < end; word++) vocabulary.lookupIndex("" + word);
        InstanceList documents = new InstanceList(vocabulary, null);
        while (input.hasRemaining() && input.position() < mostTokens) {
            int[] words = new int[input.get()];
            input.get(words);
            documents.add(new Instance(new FeatureSequence(vocabulary, words), null, null, null));
        }
        ParallelTopicModel model = new ParallelTopicModel(
            Integer.parseInt(args[1]), Double.parseDouble(args[5]), Double.parseDouble(args[6]));
        model.setNumThreads(Integer.parseInt(args[2]));
        model.setNumIterations(sweeps);
        model.setRandomSeed(Integer.parseInt(args[4]));
        model.setOptimizeInterval(Integer.parseInt(args[7]));
        model.setBurninPeriod(Integer.parseInt(args[8]));
        model.setTopicDisplay(0, 0);
        model.printLogLikelihood = false;
        model.addInstances(documents);
        return model;
    }
}
