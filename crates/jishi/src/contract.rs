//! A consumer's contract file, and the check of a reply against it.

use std::collections::BTreeMap;

use jishi_kernel::{Timestamp, parse_id};
use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Contract {
    #[serde(rename = "call")]
    pub calls: Vec<Call>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Call {
    /// A method and a path, such as `GET /v1/members/1`.
    pub request: String,
    pub body: Option<Value>,
    #[serde(default = "ok")]
    pub status: u16,
    /// By path, such as `items.*.nickname`.
    #[serde(default)]
    fields: BTreeMap<String, Expectation>,
}

fn ok() -> u16 {
    200
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Expectation {
    #[serde(rename = "type")]
    kind: JsonType,
    /// It may be absent or null.
    #[serde(default)]
    optional: bool,
    min: Option<f64>,
    max: Option<f64>,
    min_length: Option<usize>,
    max_length: Option<usize>,
    one_of: Option<Vec<Value>>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
enum JsonType {
    String,
    Integer,
    Number,
    Boolean,
    Array,
    Object,
    Id,
    Date,
    Time,
}

impl JsonType {
    fn fits(self, value: &Value) -> bool {
        let text = value.as_str();
        match self {
            Self::String => value.is_string(),
            Self::Integer => value.is_i64(),
            Self::Number => value.is_number(),
            Self::Boolean => value.is_boolean(),
            Self::Array => value.is_array(),
            Self::Object => value.is_object(),
            Self::Id => text.and_then(parse_id).is_some(),
            Self::Date => text.is_some_and(|text| {
                text.parse::<jiff::civil::Date>().is_ok_and(|date| date.to_string() == text)
            }),
            Self::Time => text.is_some_and(|text| text.parse::<Timestamp>().is_ok()),
        }
    }
}

impl Expectation {
    /// The result quotes no value, since it goes into logs and the value may be personal data.
    fn breach(&self, value: &Value) -> Option<String> {
        if value.is_null() {
            return (!self.optional).then(|| "is missing".into());
        }
        if !self.kind.fits(value) {
            return Some(format!("is not of the type {:?}", self.kind).to_lowercase());
        }
        let number = value.as_f64();
        let length = value.as_str().map(|text| text.chars().count()).or(value.as_array().map(Vec::len));
        let breaches = [
            number
                .zip(self.min)
                .filter(|(number, min)| number < min)
                .map(|(number, min)| format!("is {number}, below {min}")),
            number
                .zip(self.max)
                .filter(|(number, max)| number > max)
                .map(|(number, max)| format!("is {number}, above {max}")),
            length
                .zip(self.min_length)
                .filter(|(length, min)| length < min)
                .map(|(length, min)| format!("has the length {length}, below {min}")),
            length
                .zip(self.max_length)
                .filter(|(length, max)| length > max)
                .map(|(length, max)| format!("has the length {length}, above {max}")),
            self.one_of
                .as_ref()
                .filter(|choices| !choices.contains(value))
                .map(|_| "is none of one_of".into()),
        ];
        breaches.into_iter().flatten().next()
    }

    /// A bound that could never be broken is a mistake in the file.
    fn is_sound(&self) -> bool {
        (matches!(self.kind, JsonType::Integer | JsonType::Number) || self.min.or(self.max).is_none())
            && (matches!(self.kind, JsonType::String | JsonType::Id | JsonType::Array)
                || self.min_length.or(self.max_length).is_none())
    }
}

/// The values at `path`, each with its own path. Null stands for what is absent.
fn select<'a>(reply: &'a Value, path: &str) -> Vec<(String, &'a Value)> {
    path.split('.').fold(vec![(String::new(), reply)], |found, step| {
        let below = |(place, value): (String, &'a Value)| -> Vec<_> {
            match (step, value, step.parse::<usize>()) {
                ("*", Value::Array(items), _) => {
                    items.iter().enumerate().map(|(at, item)| (format!("{place}.{at}"), item)).collect()
                }
                (_, Value::Array(_), Ok(at)) => vec![(format!("{place}.{step}"), &value[at])],
                _ => vec![(format!("{place}.{step}"), &value[step])],
            }
        };
        found.into_iter().flat_map(below).collect()
    })
}

#[derive(Default)]
pub struct Findings {
    pub breaches: Vec<String>,
    /// The fields that had no value to check.
    pub unseen: Vec<String>,
}

impl Call {
    pub fn unsound_field(&self) -> Option<&String> {
        self.fields.iter().find(|(_, expectation)| !expectation.is_sound()).map(|(path, _)| path)
    }

    pub fn judge(&self, reply: &Value) -> Findings {
        let mut findings = Findings::default();
        for (path, expectation) in &self.fields {
            let values = select(reply, path);
            match values
                .iter()
                .find_map(|(place, value)| Some(format!("{} {}", &place[1..], expectation.breach(value)?)))
            {
                Some(breach) => findings.breaches.push(breach),
                None if values.iter().all(|(_, value)| value.is_null()) => findings.unseen.push(path.clone()),
                None => {}
            }
        }
        findings
    }
}
