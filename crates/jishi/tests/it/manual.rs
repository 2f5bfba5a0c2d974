//! What the docs and the shipped files say of the product is so.

mod messages;

use std::collections::BTreeMap;

use jishi::config::SETTINGS;

use crate::harness::World;

const CONFIGURATION: &str = include_str!("../../../../deploy/jishi.toml");

#[test]
fn the_annotated_configuration_has_every_setting_and_its_default() {
    let shown = CONFIGURATION.lines().filter_map(|line| {
        let (name, value) = line.strip_prefix('#')?.split_once(" = ")?;
        let example = name.strip_prefix(" e.g. ");
        Some((example.unwrap_or(name), example.is_none().then(|| value.trim_matches('"'))))
    });
    let settings = SETTINGS.iter().map(|setting| (setting.name, setting.default));
    assert_eq!(BTreeMap::from_iter(shown), BTreeMap::from_iter(settings));
}

async fn its_defaults_can_be_uncommented(world: &mut World) {
    let is_default = |line: &&str| line.starts_with(char::is_lowercase);
    let lines = CONFIGURATION.lines().map(|line| line.strip_prefix('#').filter(is_default).unwrap_or(line));
    world.file("jishi.toml", Vec::from_iter(lines).join("\n"));
    world.serve(&["--config", "jishi.toml"]).await.get("/readyz").await.is(200);
}

#[test]
fn every_promise_names_a_test_that_exists() {
    let listing =
        std::process::Command::new(std::env::current_exe().unwrap()).arg("--list").output().unwrap();
    let tests = String::from_utf8(listing.stdout).unwrap();
    let page = include_str!("../../../../docs/reliability.md");
    let cells = page.lines().filter_map(|row| row.strip_suffix("` |")?.rsplit_once("| `"));
    let names = Vec::from_iter(cells.flat_map(|(_, names)| names.split("`, `")));
    assert!(names.len() > 20);
    names.iter().for_each(|name| assert!(tests.contains(&format!("::{name}: test")), "{name}"));
}

stacks! {
    sqlite: its_defaults_can_be_uncommented;
}
