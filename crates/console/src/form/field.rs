//! A field of a form. It converts between the API's value and the text that a person reads and types.

use jiff::civil::DateTime;
use jishi_kernel::Timestamp;
use jishi_kernel::errors::not_a_number;
use jishi_kernel::input::Invalid;
use jishi_kernel::text::{half_width, without_direction_marks};
use serde::Serialize;
use serde_json::{Number, Value};

use crate::errors;
use crate::language::{label, t, zone};
use crate::widgets::{enum_label, json_items, json_text};

/// Each value with its label.
pub type Options = Vec<(String, String)>;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// A title for the fields that follow.
    Heading,
    Text,
    Paragraph,
    Password,
    Number,
    /// A number in a larger unit than the API's. `Scaled(100)` is typed in yuan and sent in cents.
    Scaled(u32),
    Numbers,
    Date,
    Time,
    Flag,
    /// Yes, no, or unset.
    OptionalFlag,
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
    pub(super) is_request_field: bool,
    pub(super) has_focus: bool,
    pub(super) autocomplete: &'static str,
}

pub fn field(name: &str, kind: Kind) -> Field {
    Field {
        name: name.into(),
        label: label(name),
        hint: String::new(),
        kind,
        options: Options::new(),
        is_required: false,
        is_wide: matches!(kind, Kind::Heading | Kind::Choices | Kind::File | Kind::Paragraph),
        is_request_field: !matches!(kind, Kind::Heading | Kind::File),
        has_focus: false,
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
    field(name, Kind::Password).autocomplete("current-password")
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

/// A select box of an enum's `variants`.
pub fn choice(name: &str, variants: &[impl Serialize]) -> Field {
    let option = |variant| (json_text(variant), enum_label(variant));
    field(name, Kind::Choice).options(variants.iter().map(option))
}

impl Field {
    pub fn labelled(self, label: impl Into<String>) -> Self {
        Self { label: label.into(), ..self }
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: hint.into(), ..self }
    }

    pub fn options(self, options: impl IntoIterator<Item = (String, String)>) -> Self {
        Self { options: options.into_iter().collect(), ..self }
    }

    /// Options that are shown as they are sent.
    pub fn unlabelled_options(self, values: impl IntoIterator<Item = impl Serialize>) -> Self {
        self.options(values.into_iter().map(|value| (json_text(&value), json_text(&value))))
    }

    /// For an input that the page reads itself, and that the request has no field for.
    pub fn read_by_page(self) -> Self {
        Self { is_request_field: false, ..self }
    }

    pub fn required(self) -> Self {
        Self { is_required: true, ..self }
    }

    pub fn wide(self) -> Self {
        Self { is_wide: true, ..self }
    }

    /// Tells the browser what it may fill in.
    pub fn autocomplete(self, autocomplete: &'static str) -> Self {
        Self { autocomplete, ..self }
    }

    pub fn focused(self) -> Self {
        Self { has_focus: true, ..self }
    }

    pub(super) fn format(&self, value: &Value) -> String {
        let joined = |mark| Vec::from_iter(json_items(value).iter().map(json_text)).join(mark);
        let text = json_text(value);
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

    /// Null for a field that is left empty. The use case checks the value.
    pub(super) fn parse(&self, typed: &str) -> Result<Value, Invalid> {
        let unmarked = without_direction_marks(typed.into());
        let text = unmarked.trim();
        let narrow = String::from_iter(text.chars().map(half_width));
        let number = |text: &str| text.parse::<Number>().map_err(|_| not_a_number());
        Ok(match self.kind {
            Kind::Flag => (text == "true").into(),
            Kind::Lines | Kind::Choices => {
                text.lines().map(str::trim).filter(|line| !line.is_empty()).collect()
            }
            _ if text.is_empty() => Value::Null,
            Kind::Password => typed.into(),
            Kind::OptionalFlag => (text == "true").into(),
            Kind::Number => number(&narrow)?.into(),
            Kind::Numbers => narrow
                .split([',', ' ', '、'])
                .filter(|part| !part.is_empty())
                .map(number)
                .collect::<Result<_, _>>()?,
            Kind::Scaled(factor) => {
                let amount = number(&narrow)?.as_f64().ok_or_else(not_a_number)? * f64::from(factor);
                if (amount - amount.round()).abs() > 1e-3 {
                    return Err(errors::too_precise());
                }
                (amount.round() as i64).into()
            }
            Kind::Time => {
                let at = text.parse::<DateTime>().and_then(|time| zone().to_timestamp(time));
                Timestamp::from(at.map_err(|_| errors::not_a_time())?).to_string().into()
            }
            Kind::Pick => self.pick(text).ok_or_else(errors::not_in_list)?.into(),
            _ => text.replace("\r\n", "\n").into(),
        })
    }

    /// The code that `text` means: an exact name, then what [`Self::format`] gives, then a bare number, and then the
    /// beginning of one name.
    fn pick<'a>(&'a self, text: &'a str) -> Option<&'a str> {
        let only_match = |matches: fn(&str, &str) -> bool| {
            let mut found = self.options.iter().filter(|(_, name)| matches(name, text));
            let (code, _) = found.next()?;
            found.next().is_none().then_some(code.as_str())
        };
        let formatted = self.options.iter().find(|(code, name)| format!("{name} {code}") == text);
        let number = Some(text).filter(|text| text.bytes().all(|byte| byte.is_ascii_digit()));
        only_match(|name, text| name == text)
            .or(formatted.map(|(code, _)| code.as_str()))
            .or(number)
            .or_else(|| only_match(|name, text| name.starts_with(text)))
    }
}
