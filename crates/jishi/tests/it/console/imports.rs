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
    let (jishi, file) = (world.start().await, "user_id,nickname,gender\r\n1,阿木,女\r\n2,=李,其他\r\n");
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
    let (jishi, file) = (world.start().await, "user_id,nickname\n1,李\n".as_bytes());
    jishi.new_member(1).await;
    let (mut operator, mut admin) =
        (Tab::of(&jishi, "operator", None).await, Tab::of(&jishi, "administrator", None).await);
    for (tab, expected) in [(&mut operator, "0 0 1 0"), (&mut admin, "0 1 0 0")] {
        tab.open("/imports").await;
        tab.upload("members", file, &[("update", "true")]).await;
        assert_eq!(tally(tab).await, expected);
    }
}

stacks! {
    both: an_upload_goes_in_and_its_refusals_are_kept_for_a_day;
    sqlite: only_an_administrator_updates_members_from_a_file;
}
