//! TLS to MySQL and Redis, with an authority of the test's own.

use std::process::Command;

use serde_json::json;

use crate::harness::{MySqlServer, RedisServer, World, eventually, free_port};

/// Makes `ca.pem` and `stranger.pem`, and `server.pem` for 127.0.0.1 from the first.
pub fn issue_certificates(world: &World) {
    let new = "req -x509 -newkey rsa:2048 -nodes -days 2";
    let server =
        "-CA ca.pem -CAkey ca.key -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:false";
    for (name, options) in [("ca", ""), ("stranger", ""), ("server", server)] {
        let arguments = format!("{new} -subj /CN={name} -keyout {name}.key -out {name}.pem {options}");
        let output = Command::new("openssl")
            .args(arguments.split_whitespace())
            .current_dir(world.path(""))
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
    }
}

async fn mysql_is_reached_over_tls_and_its_certificate_is_checked(world: &mut World) {
    issue_certificates(world);
    let files = [("ssl-ca", "ca.pem"), ("ssl-cert", "server.pem"), ("ssl-key", "server.key")];
    let mut options = files.map(|(option, file)| format!("--{option}={}", world.path(file))).to_vec();
    options.push("--require-secure-transport=ON".into());
    let mysql = MySqlServer::start(&options).await;
    let url = mysql.url();
    for (wrong, advice) in [
        (url.clone(), "ssl-mode"),
        (format!("{url}?ssl-mode=verify_ca&ssl-ca=stranger.pem"), "Check the server's certificate"),
        (
            format!("{url}?ssl-mode=verify_identity&ssl-ca=ca.pem").replace("127.0.0.1", "localhost"),
            "Check the server's certificate",
        ),
    ] {
        let outcome = world.run(&["serve", "--database-url", &wrong]).await;
        assert!(outcome.code == 2 && outcome.stderr.contains(advice), "{outcome:?}");
    }
    let jishi =
        world.serve(&["--database-url", &format!("{url}?ssl-mode=verify_identity&ssl-ca=ca.pem")]).await;
    jishi.new_member(1).await.win(&jishi.new_sale(json!({})).await).await;
}

async fn redis_is_reached_over_tls_and_its_certificate_is_checked(world: &mut World) {
    issue_certificates(world);
    let port = free_port();
    let [certificate, key] = ["server.pem", "server.key"].map(|name| world.path(name));
    let tls =
        format!("tls-port {port}\ntls-cert-file {certificate}\ntls-key-file {key}\ntls-auth-clients no");
    let redis = RedisServer::start(&tls).await;
    world.set("JISHI_REDIS_URL", &format!("rediss://127.0.0.1:{port}"));
    let distrustful = world.serve(&["--redis-ca-file", "stranger.pem"]).await;
    assert!(
        distrustful.output().contains("certificate") && distrustful.output().contains("does not answer yet")
    );
    assert!(
        world.run(&["serve", "--redis-ca-file", "server.key"]).await.stderr.contains("no certificate in PEM")
    );

    let jishi = world.serve(&["--redis-ca-file", "ca.pem"]).await;
    let sale = jishi.new_sale(json!({"queued": true})).await;
    jishi.new_member(1).await.order(&sale).await.is(202);
    eventually(1, async || redis.call::<Vec<String>>("PUBSUB CHANNELS").await.len()).await;
}

stacks! {
    mysql: mysql_is_reached_over_tls_and_its_certificate_is_checked, redis_is_reached_over_tls_and_its_certificate_is_checked;
}
