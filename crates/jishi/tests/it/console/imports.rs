//! Uploaded files.

use std::time::Duration;

use super::tab::Tab;
use crate::harness::{World, eventually};

/// Created, updated, skipped and refused.
async fn tally(tab: &mut Tab) -> String {
    let path = tab.path["/console".len()..].to_owned();
    eventually(true, async || tab.open(&path).await == 200 && tab.texts("[data-live]").is_empty()).await;
    tab.texts(".figures dd").join(" ")
}

async fn an_upload_goes_in_and_its_refusals_are_kept_for_a_day(world: &World) {
    let jishi = world.start().await;
    let file = "user_id,nickname,gender\r\n1,阿木,女\r\n2,=李,其他\r\n";
    let mut tab = Tab::of(&jishi, "operator", None).await;
    tab.open("/imports").await;
    let gbk = encoding_rs::GBK.encode(file).0;
    assert_eq!(tab.upload("members", &gbk, &[]).await, 422);
    assert_eq!(tab.attributes("[aria-invalid]", "name"), ["encoding"]);
    tab.upload("members", &gbk, &[("encoding", "GB18030"), ("dry_run", "true")]).await;
    assert_eq!((tally(&mut tab).await.as_str(), world.count("profiles_profile").await), ("1 0 0 1", 0));

    tab.open("/imports").await;
    tab.upload("members", format!("\u{feff}{file}").as_bytes(), &[]).await;
    assert_eq!(tally(&mut tab).await, "1 0 0 1");
    eventually("阿木", async || jishi.nickname_of(1).await).await;
    assert!(jishi.audited("profile.created").await[0]["actor"].as_str().unwrap().starts_with("operator:"));
    let refusals = tab.path["/console".len()..].to_owned() + "/refused.csv";
    assert_eq!(tab.open(&refusals).await, 200);
    assert!(tab.text.lines().count() == 2 && tab.text.contains("'=李,其他"), "{}", tab.text);

    world.pass(Duration::from_secs(26 * 3600)).await;
    assert_eq!([world.count("app_import").await, world.count("app_import_refusal").await], [0, 0]);
}

async fn only_an_administrator_updates_members_from_a_file(world: &World) {
    let jishi = world.start().await;
    let file = "user_id,nickname\n1,李\n".as_bytes();
    jishi.new_member(1).await;
    let mut operator = Tab::of(&jishi, "operator", None).await;
    let mut admin = Tab::of(&jishi, "administrator", None).await;
    for (tab, expected) in [(&mut operator, "0 0 1 0"), (&mut admin, "0 1 0 0")] {
        tab.open("/imports").await;
        tab.upload("members", file, &[("update", "true")]).await;
        assert_eq!(tally(tab).await, expected);
    }
}

async fn the_console_gives_the_warnings_of_the_command(world: &World) {
    world.file("first.csv", "user_id,points\n1,100\n");
    world.run(&["import", "members", "first.csv"]).await;
    let legacy: String = (2..30).map(|id| format!("{id},阿木😀,{},,\n", id % 2)).collect();
    let file = format!("会员编号,昵称,性别,积分,身高\n1,,,99,\n{legacy}");
    world.file("second.csv", &file);
    let command = world.run(&["import", "members", "second.csv", "--update", "--dry-run"]).await;
    let expected: Vec<_> = command.stderr.lines().filter_map(|line| line.strip_prefix("warning: ")).collect();
    assert_eq!(expected.len(), 31, "{command:?}");
    assert!(expected[1].starts_with("line 2 has points that are passed over"), "{command:?}");

    let jishi = world.start().await;
    let mut tab = Tab::of(&jishi, "administrator", None).await;
    tab.open("/imports").await;
    tab.upload("members", file.as_bytes(), &[("update", "true")]).await;
    assert_eq!(tally(&mut tab).await, "28 0 1 0");
    assert_eq!(tab.texts(".notice.warn"), expected);
}

async fn an_upload_takes_a_mapping_and_its_form_offers_a_template(world: &World) {
    let jishi = world.start().await;
    let mut tab = Tab::of(&jishi, "administrator", None).await;
    let file = "招牌,地址\n姚记,鼓楼\n".as_bytes();
    for (typed, field) in [(("mapping", "[columns"), "mapping"), (("encoding", "GB18030"), "encoding")] {
        tab.open("/imports").await;
        assert_eq!(tab.upload("shops", file, &[typed]).await, 422);
        assert_eq!(tab.attributes("[aria-invalid]", "name"), [field]);
    }
    tab.open("/imports").await;
    let templates = tab.attributes("a[href$='.xlsx']", "href");
    assert_eq!(templates, ["/console/imports/members.xlsx", "/console/imports/shops.xlsx"]);
    tab.upload("shops", file, &[("mapping", "[columns]\r\n'招牌' = 'name'")]).await;
    assert_eq!(tally(&mut tab).await, "1 0 0 0");
    for template in templates {
        assert_eq!(tab.open(&template["/console".len()..]).await, 200);
        assert!(tab.text.starts_with("PK") && tab.text.contains("xl/workbook.xml"));
    }
}

stacks! {
    both: an_upload_goes_in_and_its_refusals_are_kept_for_a_day;
    sqlite: only_an_administrator_updates_members_from_a_file, the_console_gives_the_warnings_of_the_command,
        an_upload_takes_a_mapping_and_its_form_offers_a_template;
}
