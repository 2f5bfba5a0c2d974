import java.nio.charset.StandardCharsets;
import java.util.List;
import org.apache.rocketmq.acl.common.AclClientRPCHook;
import org.apache.rocketmq.acl.common.SessionCredentials;
import org.apache.rocketmq.client.consumer.DefaultLitePullConsumer;
import org.apache.rocketmq.client.exception.MQClientException;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.common.consumer.ConsumeFromWhere;
import org.apache.rocketmq.common.message.MessageExt;

/** Creates a topic, or prints all that it holds. Arguments: create|read NAME_SERVER TOPIC. */
public final class Topic {
  private static final AclClientRPCHook SIGNER =
      new AclClientRPCHook(new SessionCredentials("jishi-user", "a-password"));

  /** Fails if a message's tag is not its event's type. */
  public static void main(String[] args) throws Exception {
    System.setProperty("rocketmq.namesrv.addr", args[1]);
    if (args[0].equals("create")) {
      create(args[2]);
    } else {
      read(args[2]);
    }
    System.exit(0);
  }

  @SuppressWarnings("deprecation")
  private static void create(String topic) throws Exception {
    var producer = new DefaultMQProducer("test", SIGNER);
    producer.start();
    for (int attempt = 1; ; attempt++) {
      try {
        producer.createTopic("TBW102", topic, 3, null);
        return;
      } catch (MQClientException notYetRegistered) {
        if (attempt == 60) {
          notYetRegistered.printStackTrace();
          System.exit(1);
        }
        Thread.sleep(1000);
      }
    }
  }

  private static void read(String topic) throws Exception {
    var consumer = new DefaultLitePullConsumer("test", SIGNER);
    consumer.setConsumeFromWhere(ConsumeFromWhere.CONSUME_FROM_FIRST_OFFSET);
    consumer.start();
    consumer.assign(consumer.fetchMessageQueues(topic));
    for (List<MessageExt> batch = consumer.poll(30_000); !batch.isEmpty(); ) {
      for (MessageExt message : batch) {
        String json = new String(message.getBody(), StandardCharsets.UTF_8);
        if (!json.contains("\"type\":\"" + message.getTags() + "\"")) {
          System.err.println(message);
          System.exit(1);
        }
        System.out.printf("message %d %s %s%n", message.getQueueId(), message.getKeys(), json);
      }
      batch = consumer.poll(5_000);
    }
  }
}
