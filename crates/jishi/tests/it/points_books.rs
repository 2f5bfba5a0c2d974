//! Points at the command line: import, export and reconciliation.

use serde_json::{Value, json};

use crate::harness::{World, eventually};

async fn imported_points_open_a_ledger_once(world: &World) {
    world.file(
        "a.csv",
        "user_id,points\n1,\"14,600\"\n2,0\n3,\n4,-5\n5,1.5E+4\n6,1000000000000001\n7,120.0\n",
    );
    let dry_run = world.run(&["import", "members", "a.csv", "--dry-run"]).await;
    let import = world.run(&["import", "members", "a.csv"]).await;
    for outcome in [dry_run, import] {
        assert_eq!((outcome.code, outcome.stderr.matches("points: ").count()), (1, 3), "{outcome:?}");
    }
    let jishi = world.start().await;
    assert_eq!(jishi.standing_of(1).await, [14_600, 14_600, 3]);
    assert_eq!(jishi.statement_of(7).await[0]["kind"], "opening");
    jishi.post_points(1, "tea", -600).await.is(201);
    jishi.post_points(2, "gift", 5).await.is(201);

    world.file("b.csv", "user_id,points\n1,99\n2,30\n7,120\n");
    let balances = async || world.query::<i64>("SELECT balance FROM points_account ORDER BY member_id").await;
    assert_eq!(world.run(&["import", "members", "b.csv"]).await.code, 0);
    let dry_run = world.run(&["import", "members", "b.csv", "--update", "--dry-run"]).await;
    assert!(dry_run.stdout.contains("1 updated, 2 skipped"), "{dry_run:?}");
    assert_eq!(dry_run.stderr.matches("keeps their opening entry of 14600").count(), 1, "{dry_run:?}");
    assert_eq!(balances().await, [14_000, 5, 120]);
    for _ in 0..2 {
        assert_eq!(world.run(&["import", "members", "b.csv", "--update"]).await.code, 0);
        assert_eq!(balances().await, [14_000, 35, 120]);
    }
    assert_eq!(jishi.audited("points.opened").await.len(), 3);
    eventually([35, 35, 1], async || jishi.standing_of(2).await).await;
    assert_eq!(world.drifts().await, [""; 0]);
}

async fn the_export_holds_every_entry_once_and_its_text_stays_text(world: &World) {
    let rows: String = (1..=1_100).map(|id| format!("{id},{id}\n")).collect();
    world.file("members.csv", format!("user_id,points\n{rows}"));
    assert_eq!(world.run(&["import", "members", "members.csv"]).await.code, 0);
    let jishi = world.start().await;
    // Its two entries lie on either side of a page's end.
    let spend = json!({"amount": -7, "reason": "=1+1"});
    jishi.header("idempotency-key", "k").post("/v1/members/1000/points/entries", spend).await.is(201);

    let lines = world.run(&["export", "ledger", "--format", "jsonl"]).await.stdout;
    let amounts: Vec<_> =
        lines.lines().map(|line| line.parse::<Value>().unwrap()["amount"].clone()).collect();
    assert_eq!(amounts, Vec::from_iter((1..=1_000).chain([-7]).chain(1_001..=1_100)));
    let csv = world.run(&["export", "ledger"]).await.stdout;
    assert!(csv.starts_with(
        "\u{FEFF}id,member_id,kind,amount,earned,balance,reason,source,reverses,actor,created_at\r\n"
    ));
    assert!(csv.contains(",1000,adjustment,-7,0,993,'=1+1,keys/k,,admin_token,"));
}

async fn an_account_is_repaired_from_its_ledger_but_a_broken_ledger_needs_a_person(world: &World) {
    let jishi = world.start().await;
    for member in 1..=5 {
        jishi.new_member(member).await;
        for (key, amount) in [("a", 6_000), ("b", -30), ("c", 5)] {
            jishi.post_points(member, key, amount).await.is(201);
        }
        assert_eq!(jishi.standing_of(member).await, [5_975, 6_005, 2]);
    }
    world.execute("UPDATE points_account SET balance = 9 WHERE member_id = 1").await;
    world.execute("DELETE FROM points_account WHERE member_id = 2").await;
    world.execute("UPDATE points_entry SET amount = -3 WHERE member_id = 3 AND entry_number = 2").await;
    world.execute("DELETE FROM points_entry WHERE member_id = 4 AND entry_number = 1").await;
    world.execute("DELETE FROM points_entry WHERE member_id = 5 AND entry_number = 3").await;
    let found = async || {
        Vec::from_iter(world.drifts().await.iter().map(|line| line.split(':').next().unwrap().to_owned()))
    };
    let broken = ["points.ledger points/3", "points.ledger points/4", "points.ledger points/5"];
    assert_eq!(
        found().await,
        [&["points.account points/1", "points.account points/2"][..], &broken].concat()
    );

    assert_eq!(world.run(&["reconcile", "--repair"]).await.code, 1);
    assert_eq!(found().await, broken);
    assert_eq!(jishi.audited("reconcile.repaired").await.len(), 2);
    for member in 1..=2 {
        let account = format!("points_account WHERE member_id = {member} AND tier_level = 2");
        assert_eq!(world.count(&account).await, 1);
        assert_eq!(jishi.post_points(member, "d", -5).await.is(201)["balance"], 5_970);
        assert_eq!(jishi.standing_of(member).await, [5_970, 6_005, 2]);
    }
}

stacks! {
    both: imported_points_open_a_ledger_once, the_export_holds_every_entry_once_and_its_text_stays_text,
        an_account_is_repaired_from_its_ledger_but_a_broken_ledger_needs_a_person;
}
