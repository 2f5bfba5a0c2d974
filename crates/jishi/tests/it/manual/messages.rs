//! The catalogue of messages.

use jishi_kernel::message::CatalogueEntry;

/// The names between braces.
fn parameters_in(text: &str) -> Vec<String> {
    let text = text.replace("{{", "");
    text.split('{').skip(1).filter_map(|rest| rest.split(['}', ':']).next()).map(String::from).collect()
}

/// A text that only joins other messages has no words in either language.
fn has_words(text: &str) -> bool {
    let text = text.replace("{{", "");
    text.split(['{', '}']).step_by(2).any(|part| part.chars().any(char::is_alphabetic))
}

#[test]
fn every_message_has_chinese_and_names_only_its_own_parameters() {
    let edges = [
        jishi_server::errors::CATALOGUE,
        jishi_http::errors::CATALOGUE,
        jishi_grpc::errors::CATALOGUE,
        jishi_console::errors::CATALOGUE,
    ];
    let catalogue = [jishi_app::catalogue(), edges.concat()].concat();
    assert!(catalogue.iter().any(|entry| entry.code == Some("insufficient_points")));
    let mut faults = Vec::new();
    for CatalogueEntry { english, chinese, params, .. } in catalogue {
        let has_chinese = chinese.chars().any(|character| ('\u{4E00}'..='\u{9FFF}').contains(&character));
        if has_words(english) && !has_chinese {
            faults.push(format!("{english:?} has no Chinese"));
        }
        for name in [parameters_in(english), parameters_in(chinese)].concat() {
            if !params.contains(&name.as_str()) {
                faults.push(format!("{english:?} has no parameter {name}"));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
