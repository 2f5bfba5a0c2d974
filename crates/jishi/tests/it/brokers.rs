//! Real Kafka and RocketMQ brokers, read by their own Java consumers. `scripts/test-integrations` runs these.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use jishi_platform::outbox::{self, Event};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::harness::{Stack, World};
use crate::tls::issue_certificates;

/// Java starts slowly on a busy machine.
const JAVA_TIMEOUT: Duration = Duration::from_secs(150);
const PASSWORD: &str = "a-password";
const TOPIC: &str = "jishi-events";

/// An event that no subscriber wants.
#[derive(Serialize, Deserialize)]
struct Counted {
    number: i64,
}

impl Event for Counted {
    const TYPE: &'static str = "jishi.test.counted";

    fn subject(&self) -> String {
        format!("tests/{}", self.number)
    }
}

/// Below the ports that the system hands out. RocketMQ also takes the two beside its own.
fn free_port() -> u16 {
    let is_free =
        |port: &u16| (port - 2..=port + 1).all(|port| TcpListener::bind(("127.0.0.1", port)).is_ok());
    std::iter::repeat_with(|| rand::random_range(2_000..10_000)).find(is_free).unwrap()
}

async fn wait_for(what: &str, mut is_done: impl AsyncFnMut() -> bool) {
    let started = Instant::now();
    while !is_done().await {
        assert!(started.elapsed() < JAVA_TIMEOUT, "waited in vain for {what}");
        tokio::time::sleep(Duration::from_millis(200)).await;
    }
}

/// Runs the classes of one broker's Maven artifacts.
struct Java {
    broker: &'static str,
    home: PathBuf,
}

struct JavaProcess(Child, PathBuf);

impl Drop for JavaProcess {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
        if std::thread::panicking() {
            eprintln!("{}", std::fs::read_to_string(&self.1).unwrap_or_default());
        }
    }
}

impl Java {
    fn new(world: &World, broker: &'static str) -> Self {
        Self { broker, home: world.file("home", "").parent().unwrap().into() }
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let built = format!("{}/tests/brokers/{}/target", env!("CARGO_MANIFEST_DIR"), self.broker);
        let mut command = Command::new("java");
        command.args([
            "-Xmx512m",
            "-XX:TieredStopAtLevel=1",
            "-Dfile.encoding=UTF-8",
            "--add-opens=java.base/java.nio=ALL-UNNAMED",
        ]);
        command.args([
            "--add-exports=java.base/sun.nio.ch=ALL-UNNAMED",
            "--add-exports=java.base/jdk.internal.ref=ALL-UNNAMED",
        ]);
        command
            .arg(format!("-Duser.home={}", self.home.display()))
            .env("ROCKETMQ_HOME", &self.home)
            .current_dir(&self.home);
        command.args(["-cp", &format!("{built}/classes:{built}/dependency/*")]).args(arguments);
        command
    }

    fn run(&self, arguments: &[&str]) -> String {
        let output = tokio::task::block_in_place(|| self.command(arguments).output()).unwrap();
        assert!(output.status.success(), "{arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    async fn serve(&self, port: u16, arguments: &[&str]) -> JavaProcess {
        let log = self.home.join(format!("{port}.log"));
        let file = File::create(&log).unwrap();
        let mut running = JavaProcess(
            self.command(arguments).stdout(file.try_clone().unwrap()).stderr(file).spawn().unwrap(),
            log,
        );
        wait_for(arguments[0], async || {
            assert!(running.0.try_wait().unwrap().is_none(), "{} ended", arguments[0]);
            TcpStream::connect(("127.0.0.1", port)).is_ok()
        })
        .await;
        running
    }
}

/// Writes while the broker runs, is killed, and runs again. `consume` gives lines of partition, key and JSON.
async fn nothing_is_lost(
    world: &World,
    broker: JavaProcess,
    restart: impl Future<Output = JavaProcess>,
    consume: impl Fn() -> String,
) {
    let jishi = world.start().await;
    let sink = async || jishi.list("/v1/admin/sinks?").await.remove(0);
    let write = async |round: i64| {
        for id in 1..=12 {
            jishi.edit_member(id, json!({"signature": format!("第 {round} 轮")})).await.is(200);
            jishi.post_points(id, &round.to_string(), 5).await.is(201);
        }
        jishi.new_section("美食").await;
        jishi.list("/v1/events?limit=1000").await
    };
    jishi.new_members(1..=12).await;
    write(1).await;
    wait_for("the first events", async || sink().await["lag_events"] == 0).await;
    drop(broker);
    write(2).await;
    wait_for("a failure", async || sink().await["attempts"] != 0).await;
    assert_eq!(sink().await["lag_events"], 25);
    let _broker = restart.await;
    let events = write(3).await;
    wait_for("the rest", async || sink().await["lag_events"] == 0).await;

    let mut expected = BTreeMap::<_, Vec<_>>::new();
    let mut consumed = BTreeMap::<_, Vec<Value>>::new();
    for event in events {
        let key = event["data"]["member_id"].as_str().or(event["subject"].as_str()).unwrap().to_owned();
        expected.entry(key).or_default().push(event);
    }
    let lines = consume();
    let mut homes = BTreeSet::new();
    for line in lines.lines().filter_map(|line| line.strip_prefix("message ")) {
        let [partition, key, json] = Vec::from_iter(line.splitn(3, ' '))[..] else { panic!("{line}") };
        let event = serde_json::from_str(json).unwrap();
        let of_key = consumed.entry(key.to_owned()).or_default();
        homes.insert((key, partition));
        if !of_key.contains(&event) {
            of_key.push(event);
        }
    }
    assert_eq!(consumed, expected);
    assert_eq!(homes.len(), expected.len());
    assert_eq!(BTreeSet::from_iter(homes.iter().map(|home| home.1)).len(), 3);
}

/// Starts an instance with the present settings, makes an event, and waits until it is delivered or has failed.
/// Returns the sink's error, which is empty after a delivery.
async fn try_delivery(world: &World) -> String {
    let jishi = world.start().await;
    let sink = async || jishi.list("/v1/admin/sinks?").await.remove(0);
    // The failure of the instance before is forgotten.
    world.execute("UPDATE sinks_sink SET attempts = 0, last_error = NULL, due_at = created_at").await;
    jishi.new_section("美食").await;
    jishi.get("/v1/events").await.is(200);
    wait_for("a delivery", async || {
        let sink = sink().await;
        sink["lag_events"] == 0 || sink["attempts"] != 0
    })
    .await;
    let error = sink().await["last_error"].as_str().unwrap_or_default().to_owned();
    jishi.stop().await;
    error
}

/// One broker, with a plain listener and one for SASL over TLS.
struct Kafka {
    java: Java,
    port: u16,
    address: String,
    secure_port: u16,
}

impl Kafka {
    async fn start(world: &World) -> (Self, JavaProcess) {
        let port = free_port();
        let kafka = Self {
            java: Java::new(world, "kafka"),
            port,
            address: format!("127.0.0.1:{port}"),
            secure_port: free_port(),
        };
        issue_certificates(world);
        world.file("keystore.pem", world.read("server.key") + &world.read("server.pem"));
        let settings = include_str!("../brokers/kafka/server.properties")
            .replace("CONTROLLER_PORT", &free_port().to_string())
            .replace("SECURE_PORT", &kafka.secure_port.to_string())
            .replace("BROKER_PORT", &port.to_string());
        world.file("server.properties", settings);
        let format = format!(
            "kafka.tools.StorageTool format -t jishiTestCluster000000 -c server.properties \
             --add-scram SCRAM-SHA-256=[name=jishi,password={PASSWORD}] \
             --add-scram SCRAM-SHA-512=[name=jishi,password={PASSWORD}]"
        );
        kafka.java.run(&Vec::from_iter(format.split(' ')));
        let broker = kafka.serve().await;
        kafka.java.run(&["Topic", "create", &kafka.address, TOPIC]);
        (kafka, broker)
    }

    async fn serve(&self) -> JavaProcess {
        self.java.serve(self.port, &["kafka.Kafka", "server.properties"]).await
    }

    fn read(&self) -> String {
        self.java.run(&["Topic", "read", &self.address, TOPIC])
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
#[ignore = "needs Java; run scripts/test-integrations"]
async fn kafka_gets_every_event_in_order_by_member_across_a_restart() {
    let mut world = World::new(Stack::Embedded).await;
    let (kafka, broker) = Kafka::start(&world).await;
    world.set("JISHI_KAFKA_BROKERS", &kafka.address);
    nothing_is_lost(&world, broker, kafka.serve(), || kafka.read()).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
#[ignore = "needs Java; run scripts/test-integrations"]
async fn kafka_gets_each_event_once_with_tls_sasl_and_a_quota() {
    let mut world = World::new(Stack::Embedded).await;
    let (kafka, _broker) = Kafka::start(&world).await;
    // The mode of TLS, the host, the authority, the mechanism, the password, and a part of the error.
    let cases = [
        ("off", "127.0.0.1", "", "PLAIN", PASSWORD, "check kafka_tls"),
        ("on", "127.0.0.1", "stranger.pem", "PLAIN", PASSWORD, "certificate"),
        ("verify_ca", "127.0.0.1", "stranger.pem", "PLAIN", PASSWORD, "certificate"),
        ("on", "localhost", "ca.pem", "PLAIN", PASSWORD, "not valid for name"),
        ("on", "127.0.0.1", "ca.pem", "PLAIN", "wrong", "refused kafka_username"),
        ("on", "127.0.0.1", "ca.pem", "SCRAM-SHA-512", "wrong", "refused kafka_username"),
        ("verify_ca", "localhost", "ca.pem", "PLAIN", PASSWORD, ""),
        ("on", "127.0.0.1", "ca.pem", "SCRAM-SHA-256", PASSWORD, ""),
        ("on", "127.0.0.1", "ca.pem", "SCRAM-SHA-512", PASSWORD, ""),
    ];
    for case @ (tls, host, authority, mechanism, password, expected) in cases {
        let ca_file = if authority.is_empty() { String::new() } else { world.path(authority) };
        world
            .set("JISHI_KAFKA_BROKERS", &format!("{host}:{}", kafka.secure_port))
            .set("JISHI_KAFKA_TLS", tls)
            .set("JISHI_KAFKA_CA_FILE", &ca_file)
            .set("JISHI_KAFKA_SASL_MECHANISM", mechanism)
            .set("JISHI_KAFKA_USERNAME", "jishi")
            .set("JISHI_KAFKA_PASSWORD", password);
        let error = try_delivery(&world).await;
        assert!(error.contains(expected) && error.is_empty() == expected.is_empty(), "{case:?}: {error}");
    }

    // Some 800 KB, under a quota of 100 KB a second. The last is dated by a clock that was ahead.
    let jishi = world.start().await;
    let mut write = jishi.app.platform.write().await.unwrap();
    for number in 1..=3000 {
        let at = world.clock.now() + Duration::from_secs(if number == 3000 { 8 * 3600 } else { 0 });
        write.emit(Counted { number }.at(at));
    }
    write.commit().await.unwrap();
    while outbox::number_committed(&jishi.app.platform).await.unwrap() {}
    wait_for("the backlog", async || jishi.get("/v1/admin/sinks/2").await.is(200)["lag_events"] == 0).await;
    let consumed = kafka.read();
    let messages = Vec::from_iter(consumed.lines().filter(|line| line.starts_with("message ")));
    assert_eq!(messages.len(), 3000 + cases.len());
    assert_eq!(BTreeSet::from_iter(&messages).len(), messages.len());
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
#[ignore = "needs Java; run scripts/test-integrations"]
async fn rocketmq_gets_every_event_in_order_by_member_with_acl_and_across_a_restart() {
    let mut world = World::new(Stack::Embedded).await;
    let java = Java::new(&world, "rocketmq");
    let names_port = free_port();
    let port = free_port();
    let address = format!("127.0.0.1:{names_port}");
    let settings = include_str!("../brokers/rocketmq/broker.properties");
    world.file("names.properties", format!("bindAddress=127.0.0.1\nlistenPort={names_port}\n"));
    world.file("broker.properties", format!("{settings}namesrvAddr={address}\nlistenPort={port}\n"));
    let _names = java
        .serve(names_port, &["org.apache.rocketmq.namesrv.NamesrvStartup", "-c", "names.properties"])
        .await;
    let serve = || java.serve(port, &["org.apache.rocketmq.broker.BrokerStartup", "-c", "broker.properties"]);
    let broker = serve().await;
    java.run(&["Topic", "create", &address, TOPIC]);
    world.set("JISHI_ROCKETMQ_NAME_SERVERS", &address).set("JISHI_ROCKETMQ_ACCESS_KEY", "jishi-user");
    let error = try_delivery(world.set("JISHI_ROCKETMQ_SECRET_KEY", "wrong")).await;
    assert!(error.contains("answered 16"), "{error}");
    world.set("JISHI_ROCKETMQ_SECRET_KEY", PASSWORD);
    nothing_is_lost(&world, broker, serve(), || java.run(&["Topic", "read", &address, TOPIC])).await;
}
