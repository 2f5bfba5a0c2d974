//! A field, between the API's value and the text that a person reads and types.

use jiff::civil::DateTime;
use jishi_kernel::Timestamp;
use jishi_kernel::input::Invalid;
use jishi_kernel::text::{half_width, without_direction_marks};
use serde_json::{Number, Value};

use crate::language::{label, t, word, zone};
use crate::widgets::{items, string};

/// Each value with its label.
pub type Options = Vec<(String, String)>;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// Of the fields that follow.
    Heading,
    Text,
    Paragraph,
    Password,
    Number,
    /// Typed in a unit that is so many of the API's.
    Scaled(u32),
    Numbers,
    Date,
    Time,
    Flag,
    /// Yes, no, or unset.
    MaybeFlag,
    Lines,
    Choice,
    Choices,
    /// An id or a code, which is typed or picked by its name.
    Pick,
    File,
}

pub struct Field {
    /// A path in the request, with dots.
    pub name: String,
    pub(super) label: String,
    pub(super) hint: String,
    pub(super) kind: Kind,
    pub(super) options: Options,
    pub(super) is_required: bool,
    pub(super) is_wide: bool,
    pub(super) has_focus: bool,
    pub(super) autocomplete: &'static str,
}

pub fn field(name: &str, kind: Kind) -> Field {
    let (hint, options, is_required, has_focus) = Default::default();
    let is_wide = matches!(kind, Kind::Heading | Kind::Choices | Kind::File | Kind::Paragraph);
    Field {
        name: name.into(),
        label: label(name),
        hint,
        kind,
        options,
        is_required,
        is_wide,
        has_focus,
        autocomplete: "off",
    }
}

pub fn heading(title: impl Into<String>) -> Field {
    field("", Kind::Heading).labelled(title)
}

pub fn text(name: &str) -> Field {
    field(name, Kind::Text)
}

pub fn password(name: &str) -> Field {
    field(name, Kind::Password).completing("current-password")
}

pub fn number(name: &str) -> Field {
    field(name, Kind::Number)
}

pub fn money(name: &str) -> Field {
    scaled(name, 100, t("yuan", "元"))
}

pub fn scaled(name: &str, factor: u32, unit: &str) -> Field {
    field(name, Kind::Scaled(factor))
        .labelled(t(format!("{} ({unit})", label(name)), format!("{}（{unit}）", label(name))))
}

pub fn time(name: &str) -> Field {
    field(name, Kind::Time)
}

pub fn flag(name: &str) -> Field {
    field(name, Kind::Flag)
}

pub fn lines(name: &str) -> Field {
    field(name, Kind::Lines).hint(t("One on each line.", "每行一个。"))
}

/// `values` are an enum's, with spaces between.
pub fn choice(name: &str, values: &str) -> Field {
    field(name, Kind::Choice)
        .among(values.split(' ').map(|value| (value.into(), word("value", value))).collect())
}

/// Of the things in a page of a list.
pub fn by_name(page: &Value) -> Options {
    items(&page["items"]).iter().map(|thing| (string(&thing["id"]), string(&thing["name"]))).collect()
}

impl Field {
    pub fn labelled(self, label: impl Into<String>) -> Self {
        Self { label: label.into(), ..self }
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: hint.into(), ..self }
    }

    pub fn among(self, options: Options) -> Self {
        Self { options, ..self }
    }

    pub fn required(self) -> Self {
        Self { is_required: true, ..self }
    }

    pub fn wide(self) -> Self {
        Self { is_wide: true, ..self }
    }

    /// Tells the browser what it may fill in.
    pub fn completing(self, autocomplete: &'static str) -> Self {
        Self { autocomplete, ..self }
    }

    pub fn focused(self) -> Self {
        Self { has_focus: true, ..self }
    }

    pub(super) fn write(&self, value: &Value) -> String {
        let joined = |mark| Vec::from_iter(items(value).iter().map(string)).join(mark);
        let text = string(value);
        match self.kind {
            Kind::Scaled(factor) => {
                value.as_f64().map_or(text, |amount| (amount / f64::from(factor)).to_string())
            }
            Kind::Time => {
                text.parse().map_or(text, |at| zone().to_datetime(at).strftime("%Y-%m-%dT%H:%M").to_string())
            }
            Kind::Lines | Kind::Choices => joined("\n"),
            Kind::Numbers => joined(", "),
            Kind::Pick => match self.options.iter().find(|(code, _)| *code == text) {
                Some((code, name)) => format!("{name} {code}"),
                None => text,
            },
            _ => text,
        }
    }

    /// Null for a field that is left empty. The rules are the use case's to check.
    pub(super) fn read(&self, typed: &str) -> Result<Value, Invalid> {
        let unmarked = without_direction_marks(typed.into());
        let text = unmarked.trim();
        let narrow = String::from_iter(text.chars().map(half_width));
        let not_a_number = || Invalid::new("not_a_number", "must be a number");
        let number = |text: &str| text.parse::<Number>().map_err(|_| not_a_number());
        Ok(match self.kind {
            Kind::Flag => (text == "true").into(),
            Kind::Lines | Kind::Choices => {
                text.lines().map(str::trim).filter(|line| !line.is_empty()).collect()
            }
            _ if text.is_empty() => Value::Null,
            Kind::Password => typed.into(),
            Kind::MaybeFlag => (text == "true").into(),
            Kind::Number => number(&narrow)?.into(),
            Kind::Numbers => narrow
                .split([',', ' ', '、'])
                .filter(|part| !part.is_empty())
                .map(number)
                .collect::<Result<_, _>>()?,
            Kind::Scaled(factor) => {
                let amount = number(&narrow)?.as_f64().ok_or_else(not_a_number)? * f64::from(factor);
                if (amount - amount.round()).abs() > 1e-3 {
                    return Err(Invalid::new("too_precise", "has too many decimals"));
                }
                (amount.round() as i64).into()
            }
            Kind::Time => {
                let at = text.parse::<DateTime>().and_then(|time| zone().to_timestamp(time));
                Timestamp::from(at.map_err(|_| Invalid::new("not_a_time", "must be a date and a time"))?)
                    .to_string()
                    .into()
            }
            Kind::Pick => {
                self.pick(text).ok_or(Invalid::new("not_a_choice", "must be picked from the list"))?.into()
            }
            _ => text.replace("\r\n", "\n").into(),
        })
    }

    /// The one whose name is `text` or alone begins so, or a bare number, or one as [`Self::write`] gives it.
    fn pick<'a>(&'a self, text: &'a str) -> Option<&'a str> {
        let only = |fits: fn(&str, &str) -> bool| match Vec::from_iter(
            self.options.iter().filter(|(_, name)| fits(name, text)),
        )[..]
        {
            [(code, _)] => Some(code.as_str()),
            _ => None,
        };
        let written = self.options.iter().find(|(code, name)| format!("{name} {code}") == text);
        let number = Some(text).filter(|text| text.bytes().all(|byte| byte.is_ascii_digit()));
        let number = written.map(|(code, _)| code.as_str()).or(number);
        only(|name, text| name == text).or(number).or_else(|| only(|name, text| name.starts_with(text)))
    }
}
