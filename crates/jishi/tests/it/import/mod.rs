//! `jishi import`.

mod cells;
mod files;
mod formats;
mod live;
mod names;
mod rows;

use serde_json::{Value, json};

use crate::harness::{Outcome, World, eventually};

async fn import(world: &World, content: impl AsRef<[u8]>, flags: &[&str]) -> Outcome {
    world.file("members.csv", content);
    world.run(&[&["import", "members", "members.csv"], flags].concat()).await
}

/// `subject` is `members`, `shops` or `regions`.
async fn import_file(
    world: &World,
    subject: &str,
    name: &str,
    content: impl AsRef<[u8]>,
    flags: &[&str],
) -> Outcome {
    world.file(name, content);
    world.run(&[&["import", subject, name], flags].concat()).await
}

/// As an export has them.
async fn members(world: &World) -> Vec<Value> {
    let export = world.run(&["export", "members", "--format", "jsonl", "--contact-details"]).await;
    export.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// One column of every shop, in the order of their rows.
async fn shops(world: &World, column: &str) -> Vec<String> {
    world.query(format!("SELECT COALESCE(CAST({column} AS CHAR), '') FROM sales_shop ORDER BY id")).await
}

/// Each refusal begins as given, and there is no other.
#[track_caller]
fn assert_refused(outcome: &Outcome, expected: &[&str]) {
    let refusals: Vec<_> = outcome.stderr.lines().filter(|line| line.starts_with("line ")).collect();
    assert_eq!(
        (outcome.code, refusals.len()),
        (i32::from(!expected.is_empty()), expected.len()),
        "{outcome:?}"
    );
    for (refusal, start) in refusals.iter().zip(expected) {
        assert!(refusal.starts_with(start), "{start}: {outcome:?}");
    }
}

async fn nicknames(world: &World) -> Vec<String> {
    world.query("SELECT nickname FROM profiles_profile ORDER BY id").await
}

async fn names_in_every_script_read_back_unchanged(world: &World) {
    let names = [
        "阿木",
        "林䶮",
        "𠮷田",
        "李",
        "O'Neil",
        "Nguye\u{302}\u{303}n",
        "محمد",
        "अनिल",
        "김민준",
        "=SUM(A1)",
        "NULL",
    ];
    let rows: String = (1..)
        .zip(names)
        .map(|(id, name)| format!("{id},{name},female,1990-01-31,440000,441900,5\n"))
        .collect();
    let outcome =
        import(world, format!("user_id,nickname,gender,birthday,province,city,height\n{rows}"), &[]).await;
    assert_eq!((outcome.code, &*outcome.stdout), (0, "11 created, 0 updated, 0 skipped, 0 refused\n"));
    assert!(outcome.stderr.contains("column 7, \"height\", is not used"), "{outcome:?}");
    let jishi = world.start().await;
    for (id, name) in (1..).zip(names) {
        let profile = jishi.get(&format!("/v1/members/{id}")).await.is(200);
        let read = ["nickname", "gender", "birthday", "province", "city"].map(|field| &profile[field]);
        assert_eq!(json!(read), json!([name, "female", "1990-01-31", "440000", "441900"]));
    }
}

async fn refused_rows_are_named_by_line_and_the_rest_go_in(world: &World) {
    let lines = [
        "user_id,nickname,signature",
        "1,阿木,\"two",
        "lines\"",
        "",
        "1.23457E+18,李,",
        "2,#REF!,",
        "1,王,",
        "3,Smith, John,hi",
        ",赵,",
        "4,钱,",
    ];
    for line_end in ["\n", "\r\n", "\r"] {
        let outcome = import(world, lines.join(line_end), &[]).await;
        let refusals: Vec<_> = outcome.stderr.lines().filter(|line| line.starts_with("line ")).collect();
        let expected = [
            "line 5: user_id: 1.23457E+18 was rounded by a spreadsheet",
            "line 6: nickname: #REF!",
            "line 7: user_id: 1 is also on an earlier line",
            "line 8: has 4 cells",
            "line 9: user_id: is required",
        ];
        assert_eq!((outcome.code, refusals.len()), (1, expected.len()), "{outcome:?}");
        assert!(refusals.iter().zip(expected).all(|(line, start)| line.starts_with(start)), "{outcome:?}");
        assert_eq!(nicknames(world).await, ["阿木", "钱"]);
    }
}

async fn a_file_from_excel_gives_the_same_members(world: &World) {
    let text = "User_ID,nickname,,\r\n1,阿木,,\r\n2,𠮷田,,\r\n,,,\r\n";
    let utf16: Vec<u8> = format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (bytes, flags) in [
        (format!("\u{FEFF}{text}").into_bytes(), &[][..]),
        (utf16, &[]),
        (encoding_rs::GB18030.encode(text).0.into_owned(), &["--encoding", "gbk"]),
    ] {
        assert_eq!(import(world, bytes, flags).await.code, 0);
        assert_eq!(nicknames(world).await, ["阿木", "𠮷田"]);
        world.execute("DELETE FROM profiles_profile").await;
    }
}

async fn cells_as_a_spreadsheet_rewrites_them_give_the_same_member(world: &World) {
    let clean = "user_id,nickname,gender,birthday,country,city\n7,a;b,female,1990-01-31,CN,440300\n";
    assert_eq!(import(world, clean, &[]).await.stdout, "1 created, 0 updated, 0 skipped, 0 refused\n");
    for file in [
        "user_id;nickname;gender;birthday;country;city\n7;\"a;b\";Female;1990/1/31;cn;440300\n",
        "user_id\tnickname\tgender\tbirthday\tcountry\tcity\n7.0\ta;b\tFEMALE\t1990-01-31 00:00:00\tCN\t440300.0\n",
    ] {
        let outcome = import(world, file, &["--update"]).await;
        assert_eq!(outcome.stdout, "0 created, 0 updated, 1 skipped, 0 refused\n", "{outcome:?}");
        assert_eq!(outcome.stderr, "");
    }
}

async fn a_file_that_cannot_be_read_for_sure_imports_nothing(world: &World) {
    world.platform().await;
    // In GBK, 陆 is also valid UTF-8: only the later row shows that the first would be garbled.
    let gbk = encoding_rs::GBK.encode("user_id,nickname\n1,陆\n2,阿木\n").0;
    for (bytes, cause) in [
        (&*gbk, "--encoding gbk"),
        (b"user_id,nickname\n1,a\n2,\"b\n3,c\n", "a quote that opens on line 3 is never closed"),
        (b"1,a\n2,b\n", "the first line must name the columns"),
        (b"user_id,nickname,nickname\n1,a,b\n", "nickname occurs twice"),
        (b"", "it is empty"),
    ] {
        let outcome = import(world, bytes, &[]).await;
        assert!(outcome.code == 2 && outcome.stderr.contains(cause), "{outcome:?}");
    }
    assert_eq!(world.count("profiles_profile").await, 0);
}

async fn existing_members_change_only_with_update_and_a_running_server_sees_it(world: &mut World) {
    let jishi = world.start().await;
    jishi.new_member(1).await.patch("/v1/members/me", json!({"signature": "kept"})).await.is(200);
    assert_eq!((jishi.nickname_of(1).await, jishi.nickname_of(2).await), (json!("阿木"), json!(null)));
    // An operator who forgets --redis-url must not leave the caches wrong.
    world.set("JISHI_REDIS_URL", "");
    let file = "user_id,nickname,signature\n1,李,\n2,王,\n";
    assert_eq!(import(world, file, &[]).await.stdout, "1 created, 0 updated, 1 skipped, 0 refused\n");
    assert_eq!(
        import(world, file, &["--update"]).await.stdout,
        "0 created, 1 updated, 1 skipped, 0 refused\n"
    );
    eventually("李", async || jishi.nickname_of(1).await).await;
    eventually("王", async || jishi.nickname_of(2).await).await;
    assert_eq!(jishi.get("/v1/members/1").await.is(200)["signature"], "kept");
}

async fn a_dry_run_reports_the_same_and_writes_nothing(world: &mut World) {
    world.drop_tables().await;
    let file = "user_id,nickname,gender\n1,阿木,\n2,李,其他\n";
    let tally = "1 created, 0 updated, 0 skipped, 1 refused\n";
    let dry = import(world, file, &["--dry-run"]).await;
    assert!(dry.code == 1 && dry.stdout.ends_with(tally) && dry.stderr.contains("line 3"), "{dry:?}");
    assert!(
        world.db.all::<i64>(jishi_platform::db::Sql::new("SELECT 1 FROM platform_migration")).await.is_err()
    );
    assert_eq!(import(world, file, &[]).await.stdout, tally);
    let dry = import(world, "user_id,nickname\n1,李\n", &["--dry-run", "--update"]).await;
    assert!(dry.stdout.contains("1 updated"), "{dry:?}");
    assert_eq!(nicknames(world).await, ["阿木"]);
}

stacks! {
    both: names_in_every_script_read_back_unchanged, a_dry_run_reports_the_same_and_writes_nothing,
        existing_members_change_only_with_update_and_a_running_server_sees_it;
    sqlite: refused_rows_are_named_by_line_and_the_rest_go_in, a_file_from_excel_gives_the_same_members,
        cells_as_a_spreadsheet_rewrites_them_give_the_same_member,
        a_file_that_cannot_be_read_for_sure_imports_nothing;
}
