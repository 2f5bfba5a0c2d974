//! A Redis behind a cloud's proxy, or with a user who may not do everything.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::json;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::tcp::OwnedReadHalf;
use tokio::net::{TcpListener, TcpStream};

use crate::harness::{RedisGroup, RedisServer, World, eventually};

/// While it is told to, it answers every script and `DEL` with an error and passes the other commands on.
#[derive(Clone, Default)]
struct FailingProxy(Arc<Mutex<Option<&'static str>>>);

impl FailingProxy {
    async fn install(world: &mut World) -> Self {
        let server = RedisServer::start("").await;
        let server_port = server.port;
        world.use_redis(RedisGroup { nodes: vec![server] });
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        world.set("JISHI_REDIS_URL", &format!("redis://{}", listener.local_addr().unwrap()));
        let proxy = Self::default();
        let accepting = proxy.clone();
        tokio::spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                tokio::spawn(accepting.clone().relay(client, server_port));
            }
        });
        proxy
    }

    fn answer_with(&self, error: Option<&'static str>) {
        *self.0.lock() = error;
    }

    async fn relay(self, client: TcpStream, server_port: u16) -> std::io::Result<()> {
        let (mut replies, mut to_server) = TcpStream::connect(("127.0.0.1", server_port)).await?.into_split();
        let (commands, mut to_client) = client.into_split();
        tokio::spawn(async move { tokio::io::copy(&mut replies, &mut to_client).await });
        let mut commands = BufReader::new(commands);
        loop {
            let mut command = read_command(&mut commands).await?;
            // Redis itself sends the error, which keeps the replies in order.
            if let Some(error) = self.0.lock().filter(|_| matches!(&command[0][..], b"EVALSHA" | b"DEL")) {
                command = ["EVAL", "return {err = ARGV[1]}", "0", error].map(Vec::from).into();
            }
            to_server.write_all(&redis::Cmd::new().arg(command).get_packed_command()).await?;
        }
    }
}

async fn read_command(client: &mut BufReader<OwnedReadHalf>) -> std::io::Result<Vec<Vec<u8>>> {
    let mut words = Vec::new();
    for _ in 0..read_length(client).await? {
        let length = read_length(client).await?;
        let mut word = vec![0; length + 2];
        client.read_exact(&mut word).await?;
        word.truncate(length);
        words.push(word);
    }
    Ok(words)
}

async fn read_length(client: &mut BufReader<OwnedReadHalf>) -> std::io::Result<usize> {
    let mut line = String::new();
    client.read_line(&mut line).await?;
    line.trim_start_matches(['*', '$']).trim_end().parse().map_err(std::io::Error::other)
}

async fn a_ban_holds_everywhere_whatever_error_its_invalidation_met(world: &mut World) {
    let proxy = FailingProxy::install(world).await;
    let writer = world.start().await;
    let other = world.start().await;
    let errors = [
        "ERR redis temporary failure",
        "NOWRITE You can't write against a non-write redis",
        "ERR unheard of",
    ];
    for (id, error) in (1..).zip(errors) {
        writer.new_member(id).await;
        let copy = format!("GET jishi:profiles:profile:{{{id}}}");
        other.profile(id).await;
        eventually(true, async || {
            world.redis().call::<Option<String>>(&copy).await.is_some_and(|copy| copy.contains("阿木"))
        })
        .await;

        proxy.answer_with(Some(error));
        writer.edit_member(id, json!({"status": "disabled"})).await.is(200);
        eventually("disabled", async || other.profile(id).await["status"].clone()).await;
        // Long enough for every instance to have repeated the invalidation, and failed.
        tokio::time::sleep(Duration::from_millis(600)).await;
        proxy.answer_with(None);

        writer.wait_for_redis(true).await;
        other.wait_for_redis(true).await;
        world.advance(Duration::from_secs(61));
        for jishi in [&writer, &other] {
            jishi.as_member(id).patch("/v1/members/me", json!({"nickname": "李"})).await.is(403);
            assert_eq!(jishi.profile(id).await["status"], "disabled", "after {error}");
        }
    }
}

async fn a_cluster_counts_as_down_until_every_master_takes_writes(world: &mut World) {
    // The other masters go on answering.
    world.use_redis(RedisGroup::cluster("cluster-require-full-coverage no").await);
    let jishi = world.start().await;
    let stays_down = async || {
        let failures = r#"jishi_dependency_seconds_count{dependency="redis",result="error"}"#;
        let later = jishi.metric(failures).await + 3.0;
        eventually(true, async || {
            assert_eq!(jishi.metric("jishi_redis_up").await, 0.0);
            jishi.metric(failures).await >= later
        })
        .await;
    };
    let [lost, full, _] = &mut world.redis().nodes[..] else { unreachable!() };
    lost.kill();
    jishi.wait_for_redis(false).await;
    stays_down().await;

    full.call::<()>("CONFIG SET maxmemory 1").await;
    lost.restart().await;
    eventually(true, async || lost.is_in_whole_cluster().await).await;
    stays_down().await;

    full.call::<()>("CONFIG SET maxmemory 0").await;
    jishi.wait_for_redis(true).await;
}

/// Jishi's user on a Redis of this test's own.
async fn use_user(world: &mut World, rules: &str) {
    let server = RedisServer::start("").await;
    server.call::<()>(&format!("ACL SETUSER app on >hunter2 resetchannels {rules}")).await;
    let url = format!("redis://app:hunter2@127.0.0.1:{}", server.port);
    world.use_redis(RedisGroup { nodes: vec![server] });
    world.set("JISHI_REDIS_URL", &url);
}

/// Runs the command that a message advises.
async fn follow_advice(world: &mut World, message: &str) {
    let advice = message[message.find("ACL SETUSER app ").expect(message)..].lines().next().unwrap();
    world.redis().call::<()>(advice).await;
}

async fn a_user_who_may_not_publish_keeps_redis_and_is_told_once(world: &mut World) {
    for rules in ["~jishi:* +@all", "~jishi:* &jishi:* +@all -subscribe"] {
        use_user(world, rules).await;
        let writer = world.serve(&[]).await;
        let reader = world.start().await;
        let generation = "SELECT current_value FROM platform_counter WHERE name = 'cache_generation'";
        let before: Vec<i64> = world.query(generation).await;
        let id = world.count("profiles_profile").await + 1;
        writer.new_member(id).await;
        for nickname in ["一", "二", "三"] {
            writer.edit_member(id, json!({"nickname": nickname})).await.is(200);
            eventually(nickname, async || reader.nickname_of(id).await).await;
        }
        assert_eq!(world.query::<i64>(generation).await, before, "the link to Redis broke");
        assert_eq!(writer.output().matches("Redis refuses the channel").count(), 1, "{rules}");
        assert!(!reader.app.platform.redis.has_channel());

        follow_advice(world, &writer.output()).await;
        eventually(true, async || reader.app.platform.redis.has_channel()).await;
        reader.stop().await;
    }
}

async fn a_start_names_the_grant_that_redis_lacks(world: &mut World) {
    for rules in
        ["~other:* +@all", "~jishi:* +@all -info", "~jishi:* +@all -@scripting", "~jishi:* +@all -del"]
    {
        use_user(world, rules).await;
        let outcome = world.run(&["serve"]).await;
        assert!(outcome.code == 2 && !outcome.stderr.contains("hunter2"), "{rules}: {outcome:?}");
        follow_advice(world, &outcome.stderr).await;
    }
    let jishi = world.serve(&[]).await;
    let sale = jishi.new_sale(json!({"queued": true})).await;
    jishi.new_member(1).await.order(&sale).await.is(202);
    eventually(1, async || jishi.orders_of(&sale).await.len()).await;
    assert!(!jishi.output().contains("ACL SETUSER"));

    use_user(world, "~jishi:* &jishi:* +@all -xgroup -zadd").await;
    assert!(world.serve(&[]).await.output().contains("run ACL SETUSER app +zadd +xgroup\n"));
}

async fn the_manuals_grant_and_the_advised_one_are_enough_for_a_cluster(world: &mut World) {
    world.use_redis(RedisGroup::cluster("").await);
    let url = world.redis().url().replace("//", "//app:PASSWORD@");
    world.set("JISHI_REDIS_URL", &url);
    let manual = include_str!("../../../../docs/requirements.md").replace("SETUSER jishi", "SETUSER app");
    follow_advice(world, &manual).await;
    assert_eq!(world.serve(&[]).await.metric("jishi_redis_up").await, 1.0);

    world.redis().call::<()>("ACL SETUSER app -@all +info").await;
    let refusal = world.run(&["serve"]).await.stderr;
    follow_advice(world, &refusal).await;
    assert_eq!(world.serve(&[]).await.metric("jishi_redis_up").await, 1.0);
}

fn scripts_under(path: &Path) -> Vec<PathBuf> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| scripts_under(&entry.unwrap().path())).collect(),
        Err(_) if path.extension().is_some_and(|extension| extension == "lua") => vec![path.into()],
        Err(_) => Vec::new(),
    }
}

/// The arguments of the call whose opening bracket `text` follows.
fn arguments_of(text: &str) -> Vec<&str> {
    let mut arguments = Vec::new();
    let mut depth = 0;
    let mut start = 0;
    for (at, letter) in text.char_indices() {
        match letter {
            '(' | '[' => depth += 1,
            ')' | ']' if depth > 0 => depth -= 1,
            ',' | ')' if depth == 0 => {
                arguments.push(text[start..at].trim());
                start = at + 1;
                if letter == ')' {
                    break;
                }
            }
            _ => {}
        }
    }
    arguments
}

/// The calls that Alibaba's cluster proxy would refuse. It reads the script's text to find the keys.
fn calls_that_hide_a_key(script: &str) -> Vec<String> {
    let is_key = |text: &&str| {
        let index = text.strip_prefix("KEYS[").and_then(|rest| rest.strip_suffix(']'));
        index.is_some_and(|index| index.chars().all(|letter| letter.is_alphanumeric() || letter == '_'))
    };
    let is_plain = |arguments: &[&str]| {
        let keys = match arguments[0] {
            "'TIME'" => return true,
            "'DEL'" | "'UNLINK'" | "'EXISTS'" | "'MGET'" => &arguments[1..],
            "'XGROUP'" => &arguments[2..3],
            "'XREADGROUP'" => &arguments[arguments.len() - 2..arguments.len() - 1],
            _ => &arguments[1..2],
        };
        let is_nested = arguments.iter().any(|argument| argument.contains("redis."));
        arguments[0].starts_with('\'') && keys.iter().all(is_key) && !is_nested
    };
    let starts = script.match_indices("redis.call(").chain(script.match_indices("redis.pcall("));
    let calls = starts.map(|(at, name)| arguments_of(&script[at + name.len()..]));
    calls.filter(|arguments| !is_plain(arguments)).map(|arguments| arguments.join(", ")).collect()
}

#[test]
fn every_call_of_every_script_names_its_key_as_an_element_of_keys() {
    for refused in [
        "redis.call('GET', key)",
        "redis.pcall('GET', KEYS[1] .. ':lock')",
        "redis.call('DEL', KEYS[1], other)",
        "redis.call('UNLINK', unpack(KEYS, 2))",
        "redis.call(command, KEYS[1])",
        "redis.call('SET', KEYS[1], redis.call('GET', KEYS[2]))",
    ] {
        assert_eq!(calls_that_hide_a_key(refused).len(), 1, "{refused}");
    }
    let scripts = scripts_under(&Path::new(env!("CARGO_MANIFEST_DIR")).join(".."));
    assert!(!scripts.is_empty());
    for path in scripts {
        let script = std::fs::read_to_string(&path).unwrap();
        assert_eq!(calls_that_hide_a_key(&script), [""; 0], "in {}", path.display());
    }
}

#[test]
fn the_start_probes_every_command_that_a_script_uses() {
    let probe = include_str!("../../../platform/src/redis/probe.lua");
    for path in scripts_under(&Path::new(env!("CARGO_MANIFEST_DIR")).join("..")) {
        let script = std::fs::read_to_string(&path).unwrap();
        for call in script.split("call(").skip(1) {
            let command = arguments_of(call)[0];
            assert!(probe.contains(&format!("call({command}")), "{command} in {}", path.display());
        }
    }
}

stacks! {
    mysql: a_ban_holds_everywhere_whatever_error_its_invalidation_met,
        a_cluster_counts_as_down_until_every_master_takes_writes,
        a_user_who_may_not_publish_keeps_redis_and_is_told_once, a_start_names_the_grant_that_redis_lacks,
        the_manuals_grant_and_the_advised_one_are_enough_for_a_cluster;
}
