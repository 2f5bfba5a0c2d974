//! How a value of the API is shown. Its name tells what it is.

use jishi_kernel::{Timestamp, text};
use serde_json::Value;

use super::{Html, badge, element, link, muted, tag};
use crate::ROOT;
use crate::language::{t, word, zone};

const MAX_CHARS: usize = 300;
const MAX_ITEMS: usize = 20;
const TIMES: [&str; 4] = ["pay_by", "valid_from", "valid_until", "voucher_valid_from"];
const ENUMS: [&str; 12] = [
    "gender",
    "kind",
    "outcome",
    "owed_because",
    "pin",
    "privacy",
    "rejection",
    "role",
    "subject_kind",
    "tier_basis",
    "type",
    "written_by",
];
const LINKS: [(&str, &str); 9] = [
    ("member_id", "members"),
    ("author_id", "members"),
    ("reporter_id", "members"),
    ("post_id", "posts"),
    ("section_id", "sections"),
    ("merged_into_id", "sections"),
    ("shop_id", "shops"),
    ("sale_id", "sales"),
    ("order_id", "orders"),
];

/// Empty for null.
pub fn string(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

pub fn integer(value: &Value) -> i64 {
    value.as_i64().unwrap_or_default()
}

pub fn grouped(number: i64) -> String {
    let digits = number.unsigned_abs().to_string();
    let groups = Vec::from_iter(digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy));
    format!("{}{}", if number < 0 { "−" } else { "" }, groups.join(","))
}

pub fn yuan(cents: i64) -> String {
    format!("¥{}.{:02}", grouped(cents / 100), cents % 100)
}

pub fn clock(at: Timestamp, format: &str) -> String {
    zone().to_datetime(at.into()).strftime(format).to_string()
}

pub fn status(name: &str) -> Html {
    let tone = match name {
        "active" | "visible" | "running" | "paid" | "applied" | "settled" | "finished" | "changed" | "up" => {
            "good"
        }
        "pending_payment" | "paused" | "open" | "owed_back" | "upcoming" | "queued" | "selecting"
        | "hidden" => "warn",
        "disabled" | "rejected" | "failed" | "stopped" | "down" | "failing" => "bad",
        _ => "",
    };
    badge(tone, word("value", name))
}

/// To the page of `thing` in `list`, by its field `name`, or else by its id.
pub fn link_to(list: &str, thing: &Value, name: &str) -> Html {
    let (id, name) = (string(&thing["id"]), string(&thing[name]));
    link(&format!("{ROOT}/{list}/{id}"), if name.is_empty() { id } else { name })
}

pub fn display(name: &str, value: &Value) -> Html {
    let text = string(value);
    if let (true, Ok(at)) = (name.ends_with("_at") || TIMES.contains(&name), text.parse()) {
        return element("time", &[("datetime", &text), ("title", &clock(at, "%F %T"))], clock(at, "%F %R"));
    }
    match (value, LINKS.iter().find(|(known, _)| *known == name)) {
        (Value::Bool(is), _) => if *is { t("Yes", "是") } else { t("No", "否") }.into(),
        (Value::Array(list), _) if !list.is_empty() => {
            let rest = (list.len() > MAX_ITEMS).then(|| muted(format!("+{}", list.len() - MAX_ITEMS)));
            let shown = list.iter().take(MAX_ITEMS).map(|item| badge("", display("", item)));
            tag("span", "chips", Html::from_iter(shown.chain(rest)))
        }
        (Value::Array(_), _) => muted("—"),
        (Value::Object(parts), _) => Vec::from_iter(parts.values().map(string)).join(" · ").into(),
        _ if text.is_empty() => muted("—"),
        (Value::Number(_), _) if name.ends_with("_cents") => yuan(integer(value)).into(),
        (Value::Number(number), _) if name != "graduation_year" => {
            number.as_i64().map_or(text, grouped).into()
        }
        (_, Some((_, list))) if jishi_kernel::parse_id(&text).is_some() => {
            link(&format!("{ROOT}/{list}/{text}"), text)
        }
        _ if name.ends_with("status") => status(&text),
        _ if ENUMS.contains(&name) => word("value", &text).into(),
        _ if text.chars().count() > MAX_CHARS => format!("{}…", text::truncate(&text, MAX_CHARS)).into(),
        _ => text.into(),
    }
}
