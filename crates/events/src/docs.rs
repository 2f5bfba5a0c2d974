//! Keeps the table of types in `docs/events.md` equal to the declarations.

use std::collections::BTreeSet;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/events.md");
/// The table is the end of the page.
const TABLE_HEAD: &str = "| `type` | `subject` | `data` | meaning |\n| --- | --- | --- | --- |\n";

fn table() -> String {
    let mut table = TABLE_HEAD.to_owned();
    for event in crate::all() {
        let fields = event.fields.join("`, `");
        table +=
            &format!("| `{}` | `{}` | `{fields}` | {} |\n", event.name, event.subject, event.description());
    }
    table
}

#[test]
fn the_table_of_events_is_current() {
    let page = std::fs::read_to_string(PAGE).unwrap();
    let (text, _) = page.split_once(TABLE_HEAD).expect("the page has lost the head of its table");
    let current = format!("{text}{}", table());
    if std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
        std::fs::write(PAGE, current).unwrap();
    } else {
        assert!(page == current, "run: INSTA_UPDATE=always scripts/test the_table_of_events");
    }
}

#[test]
fn each_type_is_declared_once_and_fits_the_outbox() {
    let mut names = BTreeSet::new();
    for event in crate::all() {
        assert!(names.insert(event.name), "{} is declared twice", event.name);
        assert!(event.name.len() <= 64 && !event.name.contains(' '), "{}", event.name);
    }
}
