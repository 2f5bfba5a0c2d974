//! English and Chinese. A sentence stands in both where it is used, and the API's names are in `glossary.toml`.

use std::collections::HashMap;
use std::sync::LazyLock;

use jiff::tz::TimeZone;
use jishi_kernel::{Error, FieldError};
use jishi_server::problem;

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    English,
    Chinese,
}

impl Language {
    pub fn of_tag(tag: &str) -> Option<Self> {
        match tag.trim().split(['-', ';']).next()? {
            "en" => Some(Self::English),
            "zh" => Some(Self::Chinese),
            _ => None,
        }
    }

    pub fn tag(self) -> &'static str {
        if self == Self::English { "en" } else { "zh-CN" }
    }
}

tokio::task_local! {
    pub static LOCALE: (Language, TimeZone);
}

pub fn t<T>(english: T, chinese: T) -> T {
    if LOCALE.with(|(language, _)| *language == Language::English) { english } else { chinese }
}

pub fn zone() -> TimeZone {
    LOCALE.with(|(_, zone)| zone.clone())
}

/// By section and name: the English and the Chinese, or only the Chinese.
static GLOSSARY: LazyLock<HashMap<String, HashMap<String, Vec<String>>>> =
    LazyLock::new(|| toml::from_str(include_str!("../glossary.toml")).expect("the glossary is TOML"));

fn look_up(section: &str, name: &str) -> Option<&'static str> {
    let words = GLOSSARY[section].get(name)?;
    t(words.first(), words.last()).map(String::as_str)
}

/// `name` itself, if the glossary lacks it.
pub fn word(section: &str, name: &str) -> String {
    look_up(section, name).unwrap_or(name).to_owned()
}

/// Of a field, by its whole path or else by the end of it.
pub fn label(path: &str) -> String {
    let end = path.rsplit('.').next().unwrap_or(path);
    look_up("field", path).or_else(|| look_up("field", end)).unwrap_or(path).to_owned()
}

/// The use cases speak English. The Chinese goes by the code, and takes the numbers or the quotation of the English.
fn translate(code: &str, english: &str) -> String {
    let mut letters = english.chars();
    let sentence =
        String::from_iter(letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters));
    let Some(pattern) = t(None, look_up("error", code)) else { return sentence + "." };
    let words = english.split([' ', ',', ';']);
    let numbers = Vec::from_iter(words.filter(|word| word.parse::<f64>().is_ok()));
    match pattern.matches("{}").count() {
        0 => {
            let quoted = english.split_once('"').and_then(|(_, rest)| rest.rsplit_once('"'));
            pattern.replace("{english}", english).replace("{quoted}", quoted.map_or("", |(quoted, _)| quoted))
        }
        gaps if gaps == numbers.len() => {
            numbers.iter().fold(pattern.into(), |text, number| text.replacen("{}", number, 1))
        }
        _ => format!("不符合要求（{english}）"),
    }
}

pub fn explain_field(error: &FieldError) -> String {
    translate(error.code, &error.message.to_string())
}

pub fn explain(error: &Error) -> String {
    match error {
        Error::Invalid(errors) => {
            let each = errors
                .iter()
                .map(|error| format!("{}{}{}", label(&error.field), t(": ", "："), explain_field(error)));
            Vec::from_iter(each).join(" ")
        }
        Error::ReadOnly(_) => translate("read_only", &error.to_string()),
        Error::VersionConflict { .. } => {
            translate("version_conflict", "someone else changed this meanwhile; check it, and send it again")
        }
        _ => translate(problem::status_and_code(error).1, &problem::detail(error)),
    }
}
