import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.quota.ClientQuotaAlteration;
import org.apache.kafka.common.quota.ClientQuotaEntity;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.utils.Utils;

/** Creates a topic and a quota, or prints the topic. Arguments: create|read BROKER TOPIC. */
public final class Topic {
  private static final int PARTITIONS = 3;
  private static final double BYTES_PER_SECOND = 100_000;

  /** Fails if a key is not where Kafka's own producer would put it. */
  public static void main(String[] args) throws Exception {
    Map<String, Object> settings = Map.of("bootstrap.servers", args[1]);
    if (args[0].equals("create")) {
      try (Admin admin = Admin.create(settings)) {
        admin.createTopics(List.of(new NewTopic(args[2], PARTITIONS, (short) 1))).all().get();
        var jishi = new ClientQuotaEntity(Map.of(ClientQuotaEntity.CLIENT_ID, "jishi"));
        var quota = new ClientQuotaAlteration.Op("producer_byte_rate", BYTES_PER_SECOND);
        var change = new ClientQuotaAlteration(jishi, List.of(quota));
        admin.alterClientQuotas(List.of(change)).all().get();
      }
      return;
    }
    var text = new StringDeserializer();
    try (var consumer = new KafkaConsumer<>(settings, text, text)) {
      for (int number = 0; number < PARTITIONS; number++) {
        var partition = new TopicPartition(args[2], number);
        consumer.assign(List.of(partition));
        consumer.seekToBeginning(List.of(partition));
        long end = consumer.endOffsets(List.of(partition)).get(partition);
        while (consumer.position(partition) < end) {
          for (var record : consumer.poll(Duration.ofSeconds(1))) {
            int hash = Utils.murmur2(record.key().getBytes(StandardCharsets.UTF_8));
            if (Utils.toPositive(hash) % PARTITIONS != number) {
              throw new AssertionError(record);
            }
            System.out.printf("message %d %s %s%n", number, record.key(), record.value());
          }
        }
      }
    }
  }
}
